#include "renderer/import/stl/colors.h"

#include <algorithm>

#include "base/parallel.h"

namespace farframe::stl {
namespace {

// To VisCAM and SolidView it means "has a colour", and to Materialise Magics "takes the header's colour".
constexpr uint16_t flag = 0x8000;

// Only a file in the Magics convention has one.
std::optional<Color> header_color(std::string_view header) {
  constexpr std::string_view keyword = "COLOR=";
  const size_t at = header.find(keyword);
  if (at == std::string_view::npos || header.size() - at < keyword.size() + 4) return std::nullopt;
  const std::string_view channels = header.substr(at + keyword.size(), 4);
  if (channels == std::string_view("\0\0\0\0", 4) || channels == "    ") return std::nullopt;
  return from_srgb8(channels[0], channels[1], channels[2]);
}

Color unpack(uint16_t attribute, bool is_magics) {
  const auto channel = [&](int shift) {
    return static_cast<unsigned char>(((attribute >> shift & 31) * 255 + 15) / 31);
  };
  return from_srgb8(channel(is_magics ? 0 : 10), channel(5), channel(is_magics ? 10 : 0));
}

// Padding with one byte, or what a debugging heap leaves in memory.
bool is_filler(uint16_t attribute) {
  constexpr uint16_t patterns[] = {flag, 0xBAAD, 0xF00D, 0xFEEE, 0xDEAD, 0xBEEF};
  return attribute >> 8 == (attribute & 0xFF) || std::ranges::count(patterns, attribute) > 0;
}

}  // namespace

std::optional<Color> overall_color(std::string_view header, uint16_t attribute) {
  const std::optional<Color> magics = header_color(header);
  const bool has_own = !is_filler(attribute) && (attribute >= flag) != magics.has_value();
  return has_own ? unpack(attribute, magics.has_value()) : magics;
}

Buffer<Color> corner_colors(std::string_view header, const Attributes& attributes) {
  const std::optional<Color> magics = header_color(header);
  bool all_flagged = true, all_filler = true;
  for (size_t i = 0; i < attributes.count; ++i) {
    const uint16_t attribute = attributes[i];
    // VisCAM leaves a facet without a colour at zero.
    if (!magics && attribute != 0 && attribute < flag) return {};
    all_flagged = all_flagged && attribute >= flag;
    all_filler = all_filler && is_filler(attribute);
  }
  if (all_filler) return {};
  // MeshLab writes the Magics header and channel order, but flags every facet.
  const bool flag_means_color = !magics || all_flagged;
  const Color plain = magics.value_or(from_srgb8(200, 200, 200));
  Buffer<Color> colors(attributes.count * 3);
  parallel_runs(attributes.count, 1 << 13, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const bool has_own = (attributes[i] >= flag) == flag_means_color;
      std::fill_n(&colors[i * 3], 3, has_own ? unpack(attributes[i], magics.has_value()) : plain);
    }
  });
  return colors;
}

}  // namespace farframe::stl
