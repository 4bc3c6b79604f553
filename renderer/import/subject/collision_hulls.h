#pragma once

#include "renderer/scene/model.h"

namespace farframe {

// Drops, with a warning, the meshes that game engines know by their names as shapes for physics alone. A file that
// holds nothing else keeps them.
void drop_collision_hulls(Model& model);

}  // namespace farframe
