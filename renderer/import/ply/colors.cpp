#include "renderer/import/ply/colors.h"

#include "base/parallel.h"

namespace farframe::ply {
namespace {

float full_scale(float highest, const Property* property) {
  const bool is_whole = property && property->type < Type::float32;
  return highest > 256 ? 65535 : highest > 2 || is_whole ? 255 : 1;
}

}  // namespace

bool has_colors(const Table& table) {
  return !table[Role::red].values.empty() && !table[Role::green].values.empty() && !table[Role::blue].values.empty();
}

void convert_colors(std::span<const std::span<Color>> runs, const Element& element) {
  std::vector<Color> highests(runs.size());
  parallel_for(runs.size(), [&](size_t i) {
    Color highest(0);
    for (const Color& color : runs[i]) highest = max(highest, color);
    highests[i] = highest;
  });
  Color highest(0);
  for (const Color& color : highests) highest = max(highest, color);
  const float scale = full_scale(std::max({highest.r, highest.g, highest.b}), element.find(Role::red));
  // Many programs leave alpha at 0, or write 1 for opaque whatever the type.
  const float alpha_scale = full_scale(highest.a, nullptr);

  const Color plain = from_srgb8(200, 200, 200);
  parallel_for(runs.size(), [&](size_t i) {
    for (Color& color : runs[i]) {
      const float alpha = highest.a > 0 && color.a >= 0 ? std::min(color.a / alpha_scale, 1.f) : 1;
      const glm::vec3 kept = clamp(glm::vec3(color), 0.f, scale);
      if (!is_finite(glm::vec3(color))) {
        color = plain;
      } else if (scale == 255) {
        color = from_srgb8(static_cast<uint8_t>(kept.r), static_cast<uint8_t>(kept.g), static_cast<uint8_t>(kept.b));
      } else {
        color = from_srgb({kept / scale, 1});
      }
      color.a = alpha;
    }
  });
}

}  // namespace farframe::ply
