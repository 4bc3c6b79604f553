#pragma once

#include "renderer/plan/frame.h"

namespace farframe {

// Gives creased normals to the surfaces that need them, if their mesh has at most `most_triangles`.
void make_corner_normals(Frame& frame, Kept& kept, size_t most_triangles);

// Gives tangents to the smooth surfaces whose maps need them, if their mesh has none.
void make_tangents(Frame& frame, Kept& kept);

}  // namespace farframe
