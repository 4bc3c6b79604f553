#include "server/net/target.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/url_view.hpp>

namespace farframe::net {

void parse_target(std::string_view target, Request& request) {
  namespace urls = boost::urls;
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
