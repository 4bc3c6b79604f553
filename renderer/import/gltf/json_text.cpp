#include "renderer/import/gltf/json_text.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace farframe::gltf {
namespace {

size_t length_of_non_finite_number(std::string_view text) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view word : {"infinity", "inf", "nan"}) {
    if (equal_ignoring_case(text.substr(sign, word.size()), word)) return sign + word.size();
  }
  return 0;
}

}  // namespace

size_t end_of_string(std::string_view text, size_t start) {
  for (size_t at = start; (at = text.find('"', at + 1)) != std::string_view::npos;) {
    const size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at + 1;
  }
  return text.size();
}

std::string mend_json(std::string_view text, bool is_latin1) {
  std::string mended;
  mended.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    if (text[at] == '"') {
      for (const size_t end = end_of_string(text, at); at < end; ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        if (is_latin1 && byte >= 0x80) {
          mended += {static_cast<char>(0xC0 | byte >> 6), static_cast<char>(byte & 0xBF)};
        } else {
          mended += text[at];
        }
      }
    } else if (const size_t length = length_of_non_finite_number(text.substr(at))) {
      mended += "null";
      at += length;
    } else {
      mended += text[at++];
    }
  }
  return mended;
}

// simdjson does not say where a fault is, so a slower parser that keeps no values goes over the text again.
std::string describe_json_fault(std::string_view text) {
  try {
    std::ignore = nlohmann::json::parse(text, [](int, auto, auto&) { return false; });
  } catch (const nlohmann::json::exception& fault) {
    std::string_view message = fault.what();
    message = message.substr(0, message.find("; last read"));
    return std::string(message.substr(message.find("] ") + 2, 200));
  }
  return "";
}

}  // namespace farframe::gltf
