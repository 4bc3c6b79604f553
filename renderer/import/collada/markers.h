#pragma once

#include <span>

#include "renderer/scene/node.h"

namespace farframe::collada {

// Where a node is and, if it is a joint below another, where that one is.
struct Marker {
  glm::dvec3 position;
  std::optional<glm::dvec3> parent;
};

// Something to show for a scene with no meshes: a ball at each node, and a cone for each bone.
NodePtr draw_markers(std::span<const Marker> markers, Warnings& warnings);

}  // namespace farframe::collada
