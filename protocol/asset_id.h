#pragma once

#include <string_view>

namespace farframe {

// Whether the text is a SHA-256 in lower-case hex.
inline bool is_asset_id(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace farframe
