#pragma once

#include "renderer/geometry/measure/shells.h"

namespace farframe {

// The room that a mesh's closed shells fill. One that is inside out counts as any other, unless it lies in a solid,
// where it is a cavity. What several solids share counts once.
double enclosed_volume(const Mesh& mesh, const Shells& shells);

}  // namespace farframe
