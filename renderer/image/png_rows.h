#pragma once

#include <string_view>

#include "renderer/image/image.h"

namespace farframe::codecs {

// Decodes the common kind of PNG, 8-bit RGB or RGBA and not interlaced, several times faster than a general library.
// Decoding textures is most of a textured thumbnail. Returns false for any other kind, and for any flaw.
bool decode_plain_png(std::string_view file, Image& image);

}  // namespace farframe::codecs
