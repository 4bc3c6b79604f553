#include "renderer/image/texture.h"

#include <algorithm>

#include "base/simd/lanes.h"

namespace farframe {
namespace {

bool is_opaque(const Pixel* row, int width) {
  IntLanes all = ~IntLanes{};
  int x = 0;
  for (; x + 8 <= width; x += 8) all &= load<IntLanes>(row + x) & load<IntLanes>(row + x + 4);
  for (; x < width; ++x) all &= load<int>(row + x);
  return collect(all >> 24 != -1) == 0;
}

void make_opaque(Mipmaps& mipmaps) {
  const auto storage = std::make_shared<Buffer<Pixel>>(*mipmaps.storage);
  for (Pixel& texel : *storage) texel.a = 255;
  mipmaps.texels = *storage;
  mipmaps.storage = storage;
}

}  // namespace

ImageHeader header_for_level(const ImageHeader& header, TextureUse use, int level) {
  // Shrinking in the decoder averages sRGB values, which darkens fine, bright detail. So the last halving of a colour
  // map, which has most of what can be seen, is left to the mipmaps.
  return shrunk(header, use == TextureUse::color ? level - 1 : level);
}

ReadyTexture decode_texture(std::string_view file, const ImageHeader& header, TextureUse use, int level) {
  ReadyTexture ready;
  MipmapBuilder builder(header.width, header.height, level - header.halvings, use == TextureUse::color);
  PixelSample sample(header.width, header.height);
  const bool may_have_alpha = use != TextureUse::data && header.format != "jpeg";
  bool is_all_clear = may_have_alpha && header.has_floats;
  decode_rows(file, header, use == TextureUse::color, [&](const Pixel* row) {
    builder.add(row);
    sample.add(row);
    if (may_have_alpha && !ready.has_alpha) ready.has_alpha = !is_opaque(row, header.width);
    is_all_clear = is_all_clear && std::all_of(row, row + header.width, [](Pixel pixel) { return pixel.a == 0; });
  });
  ready.mipmaps = builder.mipmaps();
  // Floats are multiplied by alpha, so colours with none anywhere mean that their writer never filled that channel in.
  if (is_all_clear && std::ranges::any_of(sample.pixels(), [](Pixel pixel) { return pixel != Pixel{}; })) {
    make_opaque(ready.mipmaps);
    ready.has_alpha = false;
  }
  if (use == TextureUse::color && ready.has_alpha) ready.alpha_content = alpha_content_of(sample);
  if (use == TextureUse::data) ready.relief = relief_in(sample);
  return ready;
}

}  // namespace farframe
