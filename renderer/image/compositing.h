#pragma once

#include "base/simd/lanes.h"
#include "renderer/image/image.h"
#include "renderer/image/srgb.h"
#include "renderer/scene/scene.h"

// Colours here are in linear light and premultiplied, unless they are said to be straight.
namespace farframe {

inline glm::vec4 over(const glm::vec4& front, const glm::vec4& back) {
  return to_vector(to_lanes(front) + to_lanes(back) * (1 - front.a));
}

// The colour behind the scene. A JPEG has no alpha, so it gets white behind that.
inline glm::vec4 background_of(const Settings& settings) {
  const glm::vec4 color(glm::vec3(settings.background) * settings.background.a, settings.background.a);
  return settings.output.format == ImageFormat::jpeg ? over(color, glm::vec4(1)) : color;
}

[[gnu::always_inline]] inline Pixel straight_to_pixel(Lanes color, const SrgbTables& tables) {
  const Lanes clamped = min_lanes(max_lanes(color, Lanes{}), Lanes{} + 1);
  const auto steps =
      __builtin_convertvector(clamped * Lanes{65535, 65535, 65535, 255} + Lanes{0, 0, 0, 0.5f}, IntLanes);
  return {tables.encode(steps[0]), tables.encode(steps[1]), tables.encode(steps[2]), static_cast<uint8_t>(steps[3])};
}

inline Pixel to_pixel(const glm::vec4& color, const SrgbTables& tables = srgb_tables()) {
  return color.a >= 0.5f / 255 ? straight_to_pixel(to_lanes(color) / Lanes{color.a, color.a, color.a, 1}, tables)
                               : Pixel{};
}

}  // namespace farframe
