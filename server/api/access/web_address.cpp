#include "server/api/access/web_address.h"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url_view.hpp>

#include "base/text.h"

namespace farframe {

namespace urls = boost::urls;

std::optional<WebAddress> parse_web_address(std::string_view url) {
  const auto is_plain = [](const std::string& text, const char* others) {
    return std::ranges::all_of(text, urls::unreserved_chars + urls::grammar::lut_chars(others));
  };
  const auto parts = urls::parse_absolute_uri(trim(url));
  if (!parts || parts->has_userinfo() || parts->has_query()) return std::nullopt;
  const std::string scheme = lower_case(parts->scheme());
  WebAddress address{.host = lower_case(std::string(parts->encoded_host())),
                     .prefix = std::string(parts->encoded_path())};
  if (address.prefix.ends_with('/')) address.prefix.pop_back();
  const std::string folder = address.prefix + "/";
  const auto folder_has = [&](const char* text) { return folder.find(text) != std::string::npos; };
  if ((scheme != "http" && scheme != "https") || address.host.empty() || !is_plain(address.host, "[:]") ||
      (parts->has_port() && parts->port_number() == 0) || !is_plain(folder, "/") ||
      std::ranges::any_of(std::initializer_list<const char*>{"//", "/./", "/../"}, folder_has)) {
    return std::nullopt;
  }
  address.origin = scheme + "://" + address.host;
  if (parts->has_port() && parts->port_number() != (scheme == "http" ? 80 : 443))
    address.origin += ":" + std::to_string(parts->port_number());
  return address;
}

std::string query_text(const net::Pairs& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    text.append(text.empty() ? "?" : "&").append(urls::encode(name, urls::unreserved_chars));
    text.append("=").append(urls::encode(value, urls::unreserved_chars));
  }
  return text;
}

}  // namespace farframe
