#pragma once

#include "renderer/scene/model.h"

namespace farframe::fuzz {

// Checks each toolpath's beads, and makes its triangles as for a near view and for a far one.
void walk_toolpaths(const Model& model);

}  // namespace farframe::fuzz
