#pragma once

#include <optional>
#include <string_view>

#include "renderer/image/image.h"

namespace farframe {

struct ImageHeader {
  std::string_view format;  // "png", "jpeg", "webp", or "image" for BMP, GIF, TGA and PSD.
  int width = 0;
  int height = 0;
};

// Reads no further than the size. Empty if the bytes are not an image of a kind that decode_image reads.
std::optional<ImageHeader> read_image_header(std::string_view file);

// The file is untrusted. Throws an Error if it is damaged, of another kind, or too large.
Image decode_image(std::string_view file);

}  // namespace farframe
