#pragma once

#include "renderer/import/files/folder.h"
#include "renderer/scene/scene.h"

// What was read is used as the renderer would use it, so that a bad index shows where it was let in.
namespace farframe::fuzz {

void walk(const Scene& scene);
void walk(const Model& model);

// Imports and walks the file, and again with the last of any animations, variants and plates that it has.
void import_and_walk(const Bytes& file, const std::string& path, Folder& folder);

}  // namespace farframe::fuzz
