#pragma once

#include "renderer/geometry/cutting/fill.h"

namespace farframe {

struct Loop {
  // Whether it is wound around a place.
  bool surrounds(const glm::dvec2& place) const;

  std::vector<glm::dvec2> corners;  // It runs the way that most of its length was given.
  std::vector<uint32_t> segments;
  glm::dvec2 low, high;
  double area = 0;        // Positive if it runs counter-clockwise.
  bool is_mixed = false;  // So much of it was given the other way round that its direction means nothing.
};

// Joins segments end to end, across small gaps too, and leaves out those that close no loop. Where more than two meet,
// those of one layer are joined first.
std::vector<Loop> join_loops(std::span<const Segment> segments);

}  // namespace farframe
