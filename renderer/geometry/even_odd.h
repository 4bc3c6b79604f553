#pragma once

#include <optional>
#include <span>

#include "renderer/scene/mesh.h"

namespace farframe {

// A place on a polygon's outline: `share` of the way from one corner to the next.
struct OutlinePoint {
  uint32_t from, to;  // Places in the outline.
  float share;
};

// If a flat outline crosses itself, the corners of the triangles that fill it by the even-odd rule: a place is inside
// if a line from there to the outside crosses the outline an odd number of times. They all face one way. Nothing if
// `triangles`, which triangulate made of it, fill it rightly. Throws `limit_exceeded` if it is too tangled.
std::optional<std::vector<OutlinePoint>> fill_if_crossed(std::span<const glm::vec3> positions,
                                                         std::span<const uint32_t> outline,
                                                         std::span<const uint32_t> triangles);

}  // namespace farframe
