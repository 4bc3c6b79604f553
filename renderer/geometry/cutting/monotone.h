#pragma once

#include <span>
#include <vector>

#include "base/bytes.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// Twice the area, which is positive where a, b, c run counter-clockwise.
inline double turn(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// The order in which a line that sweeps upward meets points.
inline bool is_below(const glm::dvec2& a, const glm::dvec2& b) {
  return a.y < b.y || (a.y == b.y && a.x < b.x);
}

// Appends counter-clockwise triangles that fill the polygon between two chains of points. Both run upward, from the
// same first point to the same last one. It uses them up.
void triangulate_monotone(std::span<const glm::dvec2> points, std::vector<uint32_t>& left, std::vector<uint32_t>& right,
                          Buffer<uint32_t>& triangles);

}  // namespace farframe
