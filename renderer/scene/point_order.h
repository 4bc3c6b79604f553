#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// Framing and culling rely on small cluster boxes, and a shuffled cloud's each span all of it. This sorts the points of
// such a cloud into a coarse grid, and returns whether it did. The mesh has its boxes, which then need measuring again.
bool sort_shuffled_points(Mesh& mesh);

}  // namespace farframe
