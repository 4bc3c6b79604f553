#pragma once

#include "renderer/cpu/gather/fragments.h"

namespace farframe {

// Interpolates a batch of places that the camera sees, some of which may be on lines or points. The others are left
// to `interpolate_triangles`.
void interpolate_with_strokes(Fragments& fragments, void (*interpolate_triangles)(Fragments&));

}  // namespace farframe
