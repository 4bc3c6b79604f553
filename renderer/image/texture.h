#pragma once

#include <optional>

#include "base/error.h"
#include "renderer/image/content.h"
#include "renderer/image/decode.h"
#include "renderer/image/mipmap.h"

namespace farframe {

enum class TextureUse { color, data, opacity };

struct ReadyTexture {
  Mipmaps mipmaps;
  bool has_alpha = false;
  AlphaContent alpha_content = AlphaContent::unknown;  // Of a colour map that has alpha.
  Relief relief = Relief::unknown;                     // Of a normal or bump map.
};

// The header by which to decode a texture that needs no level finer than `level`, where 0 is the file's own size.
ImageHeader header_for_level(const ImageHeader& header, TextureUse use, int level);

// Makes the mipmaps from `level` on, given a header from header_for_level. All else about the result, and the texels
// of each level, are the same for any `level` that has that header. Throws an Error if the file is damaged.
ReadyTexture decode_texture(std::string_view file, const ImageHeader& header, TextureUse use, int level);

}  // namespace farframe
