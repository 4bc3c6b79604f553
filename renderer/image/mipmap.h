#pragma once

#include "renderer/image/image.h"

namespace farframe {

// The next smaller mipmap level: half the size, rounded down. An sRGB image is averaged in linear light.
Image halve(const Image& image, bool is_srgb);

}  // namespace farframe
