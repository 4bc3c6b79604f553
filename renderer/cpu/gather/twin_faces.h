#pragma once

#include "renderer/cpu/find/finder.h"

// See-through faces that are stored twice, back to back. The depth test does not choose between layers, so the back
// face bias can't, and both would be blended in an order that rounding decides.
namespace farframe {

// Whether two values of z in view space may differ by rounding alone.
inline bool are_level(const View& view, float a, float b) {
  return std::abs(a - b) <= 4 * back_face_bias::fraction_of_depth * (view.perspective ? -a : 1);
}

// In the given pixels, takes from each biased back face the samples that its front twin has. Both lists are in order
// of pixel. Returns whether any layer lost a sample.
bool hide_back_faces(const DrawList& list, const Band& band, std::span<const uint32_t> pixels, std::span<Layer> layers);

}  // namespace farframe
