#pragma once

#include "renderer/cpu/gather/gather.h"
#include "renderer/image/image.h"

namespace farframe {

// The colour behind the scene, premultiplied.
glm::vec4 background_of(const Settings& settings);

// From premultiplied linear light to sRGB with straight alpha.
Pixel to_pixel(const glm::vec4& color);

// Writes a band's pixels from its shaded points, blending in linear light. Unless it is empty, `backdrop` takes the
// background's place, pixel by pixel.
void compose(const Frame& frame, const GatheredBand& band, std::span<const glm::vec4> backdrop,
             std::span<Pixel> pixels);

}  // namespace farframe
