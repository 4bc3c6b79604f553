#pragma once

#include "renderer/draw/gather.h"
#include "renderer/image/image.h"

namespace farframe {

// Writes a band's pixels from its shaded points, blending in linear light.
void compose(const GatheredBand& band, int samples, const Color& background, std::span<Pixel> pixels);

}  // namespace farframe
