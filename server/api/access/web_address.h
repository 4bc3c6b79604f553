#pragma once

#include <optional>

#include "server/net/http.h"

namespace farframe {

// Where a site is served, in the form in which a browser writes it.
struct WebAddress {
  std::string host;    // Without its port.
  std::string origin;  // As in "https://example.org:8443".
  std::string prefix;  // Empty, or a path with no final "/".

  std::string url() const { return origin + prefix; }
};

// Empty unless it is an http or https URL with no user, query or fragment, and a path that needs no escapes.
std::optional<WebAddress> parse_web_address(std::string_view url);

// As in "?a=1&b=x%20y", or empty.
std::string query_text(const net::Pairs& query);

}  // namespace farframe
