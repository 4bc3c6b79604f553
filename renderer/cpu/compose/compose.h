#pragma once

#include "renderer/cpu/gather/gather.h"
#include "renderer/image/image.h"

namespace farframe {

// Writes a band's pixels from its shaded points, blending in linear light. Unless it is empty, `backdrop` takes the
// background's place, pixel by pixel.
void compose(const Frame& frame, const GatheredBand& band, std::span<const glm::vec4> backdrop,
             std::span<Pixel> pixels);

}  // namespace farframe
