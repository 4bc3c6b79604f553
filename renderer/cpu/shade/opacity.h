#pragma once

#include "renderer/plan/frame.h"

namespace farframe {

// How much light a drawable stops at some places, by the shading source. It interpolates only the colours and UVs, so
// that a search or a ray can ask it of each triangle that it meets.
void find_opacities(const Frame& frame, size_t drawable, std::span<const TrianglePlace> places, float* opacities);

}  // namespace farframe
