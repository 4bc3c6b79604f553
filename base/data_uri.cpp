#include "base/data_uri.h"

#include <array>
#include <cstdint>

#include "base/text.h"

namespace farframe {
namespace {

constexpr uint8_t blank = 0x40, invalid = 0x80;

constexpr auto digit_values = [] {
  std::array<uint8_t, 256> values{};
  values.fill(invalid);
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t i = 0; i < digits.size(); ++i) values[digits[i]] = static_cast<uint8_t>(i);
  values['-'] = values['+'];
  values['_'] = values['/'];
  for (const unsigned char c : {' ', '\t', '\r', '\n'}) values[c] = blank;
  return values;
}();

// Takes eight digits at a time until it meets anything else, and leaves at least four, whose room its writes run into.
// Returns how many it took.
size_t decode_plain_groups(std::string_view text, char*& out) {
  size_t taken = 0;
  char* next = out;
  for (; taken + 12 <= text.size(); taken += 8, next += 6) {
    uint64_t bits = 0, flags = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      const uint64_t value = digit_values[static_cast<unsigned char>(text[taken + i])];
      bits |= value << (58 - 6 * i);
      flags |= value;
    }
    if (flags >= blank) break;
    bits = __builtin_bswap64(bits);
    std::memcpy(next, &bits, sizeof bits);
  }
  out = next;
  return taken;
}

}  // namespace

std::optional<Bytes> decode_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
  std::string bytes(text.size() / 4 * 3 + 2, '\0');
  char* out = bytes.data();
  uint32_t bits = 0, digits = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (digits % 4 == 0) i += decode_plain_groups(text.substr(i), out);
    const uint8_t value = digit_values[static_cast<unsigned char>(text[i])];
    if (value == invalid) return std::nullopt;
    if (value == blank) continue;
    bits = bits << 6 | value;
    if (++digits % 4 != 0) continue;
    for (const int shift : {16, 8, 0}) *out++ = static_cast<char>(bits >> shift);
  }
  const uint32_t left = digits % 4;
  if (left == 1) return std::nullopt;
  for (uint32_t i = 1; i < left; ++i) *out++ = static_cast<char>(bits >> (6 * left - 8 * i));
  bytes.resize(out - bytes.data());
  return Bytes(std::move(bytes));
}

bool is_data_uri(std::string_view text) {
  return equal_ignoring_case(text.substr(0, 5), "data:");
}

std::optional<Bytes> decode_data_uri(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (!is_data_uri(uri) || comma == std::string_view::npos) return std::nullopt;
  const std::string_view content = uri.substr(comma + 1);
  if (!lower_case(uri.substr(0, comma)).ends_with(";base64")) return Bytes(percent_decode(content));
  return content.find('%') == std::string_view::npos ? decode_base64(content) : decode_base64(percent_decode(content));
}

}  // namespace farframe
