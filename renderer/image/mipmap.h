#pragma once

#include <array>

#include "renderer/image/image.h"

namespace farframe {

// The next smaller mipmap level: half the size, rounded down. An sRGB image is averaged in linear light.
Image halve(const Image& image, bool is_srgb);

// An image and its halves down to one texel, end to end.
struct Mipmaps {
  int width = 0, height = 0;  // Of the first level.
  int level_count = 0;
  std::array<int, 16> starts{};
  Buffer<Pixel> texels;
};

Mipmaps make_mipmaps(Image image, bool is_srgb);

}  // namespace farframe
