#pragma once

#include <string_view>

#include "base/bytes.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// Linear light from every direction, as an equirectangular picture. A direction (x, y, z) lies at
// u = 0.5 + atan2(z, x) / 2 pi and v = acos(y) / pi, from the top left.
struct Panorama {
  Panorama() = default;
  Panorama(int columns, int rows) : width(columns), height(rows), texels(static_cast<size_t>(columns) * rows) {}

  static glm::vec3 direction_at(const glm::vec2& uv);

  glm::vec3& at(int x, int y) { return texels[static_cast<size_t>(y) * width + x]; }
  const glm::vec3& at(int x, int y) const { return texels[static_cast<size_t>(y) * width + x]; }

  int width = 0;
  int height = 0;
  Buffer<glm::vec3> texels;
};

// Reads a Radiance HDR file or an image of floats, or an ordinary image as sRGB. The file is untrusted. Throws an
// Error.
Panorama decode_panorama(std::string_view file);

// Averages by area when shrinking, so no light is lost, and interpolates when growing.
Panorama resize(const Panorama& source, int width, int height);

}  // namespace farframe
