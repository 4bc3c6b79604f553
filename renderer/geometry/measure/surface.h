#pragma once

#include "renderer/scene/node.h"

namespace farframe {

// A triangle mesh, and where its positions go.
struct PlacedMesh {
  const Mesh* mesh;
  glm::dmat4 transform;
};

double area_of(const Mesh& mesh, const glm::dmat3& transform);

// Takes the meshes as one surface, joined wherever their corners meet. It leaves the area unset.
StatedMeasures measure_surface(std::span<const PlacedMesh> meshes);

}  // namespace farframe
