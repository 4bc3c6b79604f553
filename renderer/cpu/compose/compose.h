#pragma once

#include "renderer/cpu/gather/gather.h"
#include "renderer/image/image.h"

namespace farframe {

// Shades what a band shows and writes its pixels, blending in linear light. Unless it is empty, `backdrop` takes the
// background's place, pixel by pixel. Returns whether anything shows.
bool compose(const DrawableTable& table, const Band& band, GatheredBand& gathered, std::span<const glm::vec4> backdrop,
             std::span<Pixel> pixels);

}  // namespace farframe
