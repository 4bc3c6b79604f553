#include "renderer/scene/color.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "renderer/scene/css_colors.h"

namespace farframe {
namespace {

std::optional<Color> parse_hex(std::string_view digits) {
  if (digits.size() != 3 && digits.size() != 4 && digits.size() != 6 && digits.size() != 8) return std::nullopt;
  const size_t width = digits.size() > 4 ? 2 : 1;
  std::array<unsigned char, 4> channels{0, 0, 0, 255};
  for (size_t i = 0; i * width < digits.size(); ++i) {
    const char* first = &digits[i * width];
    if (std::from_chars(first, first + width, channels[i], 16).ptr != first + width) return std::nullopt;
    if (width == 1) channels[i] *= 17;
  }
  return from_srgb8(channels[0], channels[1], channels[2], channels[3]);
}

std::optional<Color> parse_channels(std::string_view text) {
  const auto count = std::ranges::count(text, ',') + 1;
  if (count != 3 && count != 4) return std::nullopt;
  glm::vec4 channels(1);
  for (int i = 0; i < count; ++i) {
    const size_t comma = text.find(',');
    const auto value = parse_number(trim(text.substr(0, comma)));
    if (!value || *value < 0 || *value > 1) return std::nullopt;
    channels[i] = static_cast<float>(*value);
    text.remove_prefix(comma + 1);
  }
  return from_srgb(channels);
}

}  // namespace

float srgb_to_linear(float encoded) {
  return encoded <= 0.04045f ? encoded / 12.92f : std::pow((encoded + 0.055f) / 1.055f, 2.4f);
}

float linear_to_srgb(float linear) {
  return linear <= 0.0031308f ? linear * 12.92f : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f;
}

Color from_srgb(const glm::vec4& encoded) {
  return {srgb_to_linear(encoded.r), srgb_to_linear(encoded.g), srgb_to_linear(encoded.b), encoded.a};
}

Color from_srgb8(unsigned char red, unsigned char green, unsigned char blue, unsigned char alpha) {
  static const auto linear = [] {
    std::array<float, 256> table{};
    for (size_t i = 0; i < table.size(); ++i) table[i] = srgb_to_linear(static_cast<float>(i) / 255);
    return table;
  }();
  return {linear[red], linear[green], linear[blue], static_cast<float>(alpha) / 255};
}

std::optional<Color> parse_color(std::string_view text) {
  text = trim(text);
  if (text.starts_with('#')) return parse_hex(text.substr(1));
  for (const auto& [name, digits] : css_colors) {
    if (equal_ignoring_case(text, name)) return parse_hex(digits);
  }
  return text.find(',') == std::string_view::npos ? parse_hex(text) : parse_channels(text);
}

}  // namespace farframe
