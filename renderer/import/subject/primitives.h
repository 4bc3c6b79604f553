#pragma once

#include "renderer/scene/node.h"

namespace farframe {

// One triangle, line or point of an instance, in world space.
struct PlacedPrimitive {
  PlacedPrimitive(const Instance& instance, size_t number);

  // As long as the triangle's area, and toward its front. Zero for a line or a point.
  glm::dvec3 area() const;
  // A triangle's least height.
  double width() const;
  // A triangle with no area shows nothing.
  bool is_degenerate() const { return kind == Primitive::triangles && area() == glm::dvec3(0); }

  const Instance* owner;
  Primitive kind;
  std::array<glm::dvec3, 3> corners;  // A line or a point repeats its last.
};

// Up to `most`, evenly spread over the instances that are not strays.
std::vector<PlacedPrimitive> sample_primitives(std::span<const Instance> instances, size_t most);

}  // namespace farframe
