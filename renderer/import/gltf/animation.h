#pragma once

#include "renderer/import/gltf/hierarchy.h"
#include "renderer/import/gltf/storage.h"

namespace farframe::gltf {

// Lists the file's animations in `model`. If the options give a time, poses the nodes as the chosen animation has them
// then; before its first key and after its last, a channel holds still.
void animate(const Json& root, const ModelOptions& options, Storage& storage, Hierarchy& hierarchy, Model& model);

}  // namespace farframe::gltf
