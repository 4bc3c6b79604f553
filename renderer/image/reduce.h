#pragma once

#include "renderer/image/image.h"

namespace farframe {

// Each pixel is the mean, in linear light and weighted by alpha, of a square of `factor` on a side. The image's sides
// are multiples of that.
Image reduce(const Image& image, int factor);

}  // namespace farframe
