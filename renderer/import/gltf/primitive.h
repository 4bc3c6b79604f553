#pragma once

#include "renderer/import/gltf/deform.h"
#include "renderer/import/gltf/material.h"

namespace farframe::gltf {

// Decodes and poses a primitive that has a POSITION, with the UV sets that its material uses.
MeshPtr read_primitive(const Json& primitive, const Surface& surface, const Deformation& deformation, Storage& storage,
                       Warnings& warnings);

// Equal for undeformed primitives that decode to the same mesh.
using PrimitiveKey = std::array<size_t, 10>;
PrimitiveKey key_of(const Json& primitive, const Surface& surface);

}  // namespace farframe::gltf
