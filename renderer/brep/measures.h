#pragma once

#include "renderer/brep/meshing.h"

namespace farframe::brep {

// Integrated over the exact surfaces. Empty for loose faces, of which only their triangles can tell whether they close.
std::optional<StatedMeasures> measure(const Body& body, std::span<const FaceMesh> meshes);

}  // namespace farframe::brep
