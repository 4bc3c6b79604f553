#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/url_view.hpp>

#include "server/net/http.h"

namespace farframe::net {
namespace {

namespace urls = boost::urls;

// A client that takes us for a proxy sends a whole URL, whose host then stands in for the Host header (RFC
// 9112, 3.2.2).
std::string take_authority(std::string_view target, Request& request) {
  const size_t start = target.find("://"), end = std::min(target.find_first_of("/?", start + 3), target.size());
  const auto url = urls::parse_absolute_uri(target.substr(0, end));
  if (!url || (url->scheme_id() != urls::scheme::http && url->scheme_id() != urls::scheme::https) ||
      url->has_userinfo() || url->encoded_host().empty())
    throw BadRequest("the request's target is neither a path nor an http:// URL");
  std::erase_if(request.headers, [](const auto& header) { return header.first == "host"; });
  request.headers.emplace_back("host", url->encoded_host_and_port());
  return (target.substr(end).starts_with('/') ? "" : "/") + std::string(target.substr(end));
}

}  // namespace

void parse_target(std::string_view given, Request& request) {
  const std::string target = given.starts_with('/') ? std::string(given) : take_authority(given, request);
  // curl sends brackets and non-ASCII letters as they were typed, which the URL grammar does not allow.
  constexpr auto allowed = urls::pchars + urls::grammar::lut_chars("/?%");
  std::string escaped;
  for (const char& c : target) escaped += allowed(c) ? std::string(1, c) : urls::encode({&c, 1}, urls::pchars);
  const auto url = urls::parse_origin_form(escaped);
  if (!url) throw BadRequest("the request's path or query is not a valid URL; write a literal % as %25");
  request.path = url->path();
  const urls::encoding_opts as_a_form(true);
  for (const auto parameter : url->encoded_params()) {
    if (!parameter.key.empty())
      request.query.emplace_back(parameter.key.decode(as_a_form), parameter.value.decode(as_a_form));
  }
}

}  // namespace farframe::net
