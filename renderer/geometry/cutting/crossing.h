#pragma once

#include <array>
#include <optional>

#include "renderer/scene/vectors.h"

namespace farframe {

// Where a plane crosses one of a triangle's edges.
struct EdgeCrossing {
  // Triangles that share the edge get the very same value, whichever way they run along it.
  template <class Value>
  Value between(const Value& low, const Value& high) const {
    return share == 1 ? high : low + (high - low) * share;
  }

  int below, above;  // Corners of the triangle.
  double share;      // Of the way up.
};

// The segment that a plane cuts from a triangle whose corners are at these heights over it. A corner on the plane
// counts as above it, so the segments of a closed mesh always close up. Seen from above, they run counter-clockwise
// around the solid.
inline std::optional<std::array<EdgeCrossing, 2>> cross_triangle(const std::array<double, 3>& heights) {
  if ((heights[0] < 0) == (heights[1] < 0) && (heights[0] < 0) == (heights[2] < 0)) return std::nullopt;
  std::array<EdgeCrossing, 2> ends{};
  for (int from = 0, to = 1; from < 3; to = (++from + 1) % 3) {
    const bool rises = heights[from] < 0;
    if (rises == (heights[to] < 0)) continue;
    const int below = rises ? from : to, above = rises ? to : from;
    ends[rises] = {below, above, heights[below] / (heights[below] - heights[above])};
  }
  return ends;
}

// The least and the greatest of dot(plane, (p, 1)) over a box.
inline glm::dvec2 heights_over(const glm::dvec4& plane, const Box<float>& box) {
  const Box<double> wide{box.min, box.max};
  return {plane.w - wide.reach(-plane), plane.w + wide.reach(plane)};
}

}  // namespace farframe
