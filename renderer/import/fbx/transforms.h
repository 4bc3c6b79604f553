#pragma once

#include "renderer/import/fbx/document.h"

namespace farframe::fbx {

// Where a node is. A child need not inherit its scale, or may apply that after its own turn, so the scale is kept
// apart.
struct Placement {
  glm::dmat4 world() const { return unscaled * scale_matrix(scale); }

  glm::dmat4 unscaled{1};
  glm::dvec3 scale{1};
  glm::dvec3 inherited_scale{1};  // The part of `scale` that is not its own.
};

Placement place(const Object& node, const Placement& parent);

// What moves a node's geometry, but not its children.
glm::dmat4 geometric_transform(const Object& node);

// Turns about X, then Y, then Z, or in another of FBX's orders.
glm::dmat4 euler_rotation(const glm::dvec3& degrees, size_t order = 0);

}  // namespace farframe::fbx
