#pragma once

#include "renderer/import/fbx/textures.h"

namespace farframe::fbx {

// Reads FBX's own terms, and over them those that a program adds for its physical materials or its renderer's.
dcc::Look read_material(const Object& material, bool from_blender, Textures& textures);

}  // namespace farframe::fbx
