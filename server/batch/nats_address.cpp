#include "server/batch/nats_address.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace farframe {
namespace {

// It quotes nothing, since any part of a malformed address may be a password.
Error malformed(std::string_view wanted) {
  return {ErrorCode::invalid_option, "--queue: expected {}, as in nats://HOST:4222 or tls://USER:PASSWORD@HOST",
          wanted};
}

bool is_host(std::string_view text) {
  if (text.size() > 2 && text.starts_with('[') && text.ends_with(']'))
    return text.find_first_not_of("0123456789abcdef:.", 1) == text.size() - 1;
  return !text.empty() && text.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz.-_") == std::string_view::npos;
}

}  // namespace

NatsAddress read_nats_address(std::string_view url) {
  url = trim(url);
  const size_t scheme_end = url.find("://");
  const std::string scheme = lower_case(url.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "nats" && scheme != "tls")) throw malformed("a NATS address");
  url.remove_prefix(scheme_end + 3);
  if (url.find("://") != std::string_view::npos) throw malformed("one server");

  NatsAddress address;
  if (const size_t at = url.rfind('@'); at != std::string_view::npos) {
    const size_t colon = std::min(url.find(':'), at);
    (colon < at ? address.user : address.token) = percent_decode(url.substr(0, colon));
    if (colon < at) address.password = percent_decode(url.substr(colon + 1, at - colon - 1));
    url.remove_prefix(at + 1);
  }
  if (url.ends_with('/')) url.remove_suffix(1);
  uint16_t port = 4222;
  if (const size_t colon = url.rfind(':'); colon != std::string_view::npos && !url.ends_with(']')) {
    const auto [end, failure] = std::from_chars(url.begin() + colon + 1, url.end(), port);
    if (failure != std::errc() || end != url.end() || port == 0) throw malformed("a port from 1 to 65535");
    url = url.substr(0, colon);
  }
  const std::string host = lower_case(url);
  if (!is_host(host)) throw malformed("one host's name or address");
  address.server = fmt::format("{}://{}:{}", scheme, host, port);
  return address;
}

}  // namespace farframe
