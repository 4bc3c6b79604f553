#pragma once

#include "renderer/import/gltf/json.h"

namespace farframe::gltf {

// Names each required extension that we lack: in a warning if the geometry can be drawn without it, else in an Error.
void check_required_extensions(const Json& root, Warnings& warnings);

}  // namespace farframe::gltf
