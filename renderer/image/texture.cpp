#include "renderer/image/texture.h"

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
  decode_rows(file, header, use == TextureUse::color, [&](const Pixel* row) {
    builder.add(row);
    sample.add(row);
    if (may_have_alpha && !ready.has_alpha) ready.has_alpha = !is_opaque(row, header.width);
  });
  ready.mipmaps = builder.mipmaps();
  if (use == TextureUse::color && ready.has_alpha) ready.alpha_content = alpha_content_of(sample);
  if (use == TextureUse::data) ready.relief = relief_in(sample);
  return ready;
}

}  // namespace farframe
