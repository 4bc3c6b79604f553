#pragma once

#include <cctype>
#include <string>

#include <fmt/core.h>

namespace farframe {

// Any bytes as text that is safe in a URL, a header or a line of words. percent_decode undoes it.
inline std::string percent_encode(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) || std::string_view("-._~/").find(c) != std::string_view::npos) {
      text += c;
    } else {
      text += fmt::format("%{:02X}", byte);
    }
  }
  return text;
}

}  // namespace farframe
