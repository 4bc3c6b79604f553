#pragma once

#include "renderer/import/gltf/hierarchy.h"
#include "renderer/import/gltf/meshes.h"

namespace farframe::gltf {

// The scene as a tree of nodes, with its meshes decoded, posed and instanced.
NodePtr build_scene(const Json& root, Hierarchy& hierarchy, Meshes& meshes, Storage& storage, Warnings& warnings);

}  // namespace farframe::gltf
