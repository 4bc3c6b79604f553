#pragma once

#include "renderer/scene/scene.h"

namespace farframe {

// The material that a part has under a finish other than `none`. It keeps what gives the surface its shape: holes,
// relief and which sides show. `own` is null for the default material.
Material finished_material(const Material* own, Finish finish, const std::optional<Color>& tint);

// Lines and points without normals are unlit, so they have no finish to show. A toolpath's beads are surfaces.
inline bool takes_finish(const Mesh& mesh) {
  return mesh.primitive == Primitive::triangles || !mesh.normals.empty() || !mesh.beads.empty();
}

}  // namespace farframe
