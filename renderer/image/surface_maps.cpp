#include "renderer/image/surface_maps.h"

#include <algorithm>
#include <cmath>

namespace farframe {
namespace {

template <class ColorAt>
Image show(const SurfaceMaps& maps, Pixel background, const ColorAt& color_at) {
  Image image(maps.width, maps.height);
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (!maps.is_hit[i]) {
      image.pixels[i] = background;
      continue;
    }
    const glm::ivec3 color(color_at(i) * 255.f + 0.5f);
    image.pixels[i] = {static_cast<uint8_t>(color.r), static_cast<uint8_t>(color.g), static_cast<uint8_t>(color.b),
                       255};
  }
  return image;
}

}  // namespace

Image show_depths(const SurfaceMaps& maps, Pixel background) {
  float nearest = INFINITY, farthest = -INFINITY;
  for (size_t i = 0; i < maps.depths.size(); ++i) {
    if (!maps.is_hit[i]) continue;
    nearest = std::min(nearest, maps.depths[i]);
    farthest = std::max(farthest, maps.depths[i]);
  }
  // A flat wall's rounding errors are not stretched into stripes.
  const float range = std::max({farthest - nearest, 1e-3f * farthest, 1e-30f});
  return show(maps, background, [&](size_t i) { return glm::vec3(1 - 0.85f * (maps.depths[i] - nearest) / range); });
}

Image show_normals(const SurfaceMaps& maps, Pixel background) {
  return show(maps, background, [&](size_t i) { return clamp(maps.normals[i] * 0.5f + 0.5f, 0.f, 1.f); });
}

Image show_ids(const SurfaceMaps& maps, Pixel background) {
  return show(maps, background, [&](size_t i) {
    // Steps of irrational fractions of a turn never come back to the same colour.
    const auto turn = [&](uint32_t step) { return static_cast<float>(maps.ids[i] * step >> 8) / (1 << 24); };
    const glm::vec3 hue = clamp(abs(fract(turn(0x9e3779b9) + glm::vec3(0, 2, 1) / 3.f) * 6.f - 3.f) - 1.f, 0.f, 1.f);
    return mix(glm::vec3(1), hue, 0.55f + 0.4f * turn(0x6a09e667)) * (1 - 0.35f * turn(0xbb67ae85));
  });
}

std::vector<uint16_t> quantize_depths(const SurfaceMaps& maps, double scale, Warnings& warnings) {
  std::vector<uint16_t> steps(maps.depths.size());
  bool all_fit = true;
  for (size_t i = 0; i < steps.size(); ++i) {
    const double step = maps.depths[i] * scale + 0.5;
    const bool fits = step >= 1 && step < 65536;
    steps[i] = fits ? static_cast<uint16_t>(step) : 0;
    all_fit &= fits || !maps.is_hit[i];
  }
  if (!all_fit) {
    warnings.add("depth_out_of_range", "depths outside {:g} to {:g} do not fit 16 bits at this depth_scale, and are 0",
                 0.5 / scale, 65535 / scale);
  }
  return steps;
}

}  // namespace farframe
