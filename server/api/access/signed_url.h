#pragma once

#include <optional>

#include "server/net/http.h"

// docs/access.md defines the signature. Paths here have no prefix.
namespace farframe {

// That a request came by a good signature, and so from anyone at all.
struct Grant {
  // A picture's size, scaled down to `longest_side` if it is past that.
  std::pair<uint32_t, uint32_t> size_for(uint32_t width, uint32_t height) const;

  std::optional<int64_t> expires;  // In seconds since 1970.
  bool may_review = false;
  int longest_side = 1920;
};

bool has_signature(const net::Request& request);
// A URL that has lost its "?" has its query, and so any signature, in its path. This is the part that is safe to log.
std::string_view without_stray_query(std::string_view path);

// The path and query, with a `signature`. Throws `invalid_option` for what no server would take or draw.
std::string sign_url(const net::Request& request, std::string_view key);

// Leaves in the query only the options that its route takes. Throws `forbidden` unless one of the keys signed this
// request, and it has not expired.
Grant take_signature(net::Request& request, const std::vector<std::string>& keys);

}  // namespace farframe
