#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "renderer/import/threemf/geometry.h"

namespace farframe::threemf {

struct Patch {
  std::array<uint32_t, 3> corners;
  uint32_t filament;  // From 1. Zero is unpainted.
};

// Cuts a triangle into patches as a slicer's paint code says, adding the new corners to `vertices`.
// Returns false if the code is malformed.
bool decode_paint(const PaintedTriangle& paint, const std::array<uint32_t, 3>& corners, Buffer<glm::dvec3>& vertices,
                  std::vector<Patch>& patches);

}  // namespace farframe::threemf
