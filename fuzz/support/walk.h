#pragma once

#include "renderer/import/files/folder.h"
#include "renderer/scene/scene.h"

// What was read is used as the renderer would use it, so that a bad index shows where it was let in.
namespace farframe::fuzz {

void walk(const Scene& scene);
void walk(const Model& model);

// Imports and walks the file, and again with the last of any animations, variants and plates that it has.
void import_and_walk(const Bytes& file, const std::string& path, Folder& folder);

// The whole of a target for a format that is known by its decoded text. Returns whether the input is in that format.
bool walk_if(bool (*is_format)(std::string_view text), std::string_view input, const std::string& path);

}  // namespace farframe::fuzz
