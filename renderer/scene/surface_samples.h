#pragma once

#include "renderer/scene/node.h"

namespace farframe {

// A small, repeatable stand-in for a scene of any size, moved and scaled to fit a ball of radius 1 about the origin.
struct SurfaceSamples {
  struct Sample {
    glm::vec3 position;
    glm::vec3 normal;  // Zero on a line or a point.
    bool is_one_sided;
  };

  // Evenly spread over the surface.
  std::vector<Sample> even;
  // As thick as the triangles are small. Faces, lettering and mechanisms take many small triangles to model.
  std::vector<Sample> detail;
  float area = 0;
};

// Leaves out strays. It reads a few hundred thousand primitives at most, and the box of each cluster.
SurfaceSamples sample_surface(std::span<const Instance> instances, size_t even_count, size_t detail_count);

}  // namespace farframe
