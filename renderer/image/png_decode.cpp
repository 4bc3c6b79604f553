#include <spng.h>

#include "renderer/image/codecs.h"

namespace farframe::codecs {
namespace {

auto open(std::string_view file) {
  std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context(spng_ctx_new(SPNG_CTX_IGNORE_ADLER32), spng_ctx_free);
  spng_set_crc_action(context.get(), SPNG_CRC_USE, SPNG_CRC_USE);
  spng_set_chunk_limits(context.get(), 64 << 20, 256 << 20);
  spng_set_png_buffer(context.get(), file.data(), file.size());
  return context;
}

}  // namespace

std::optional<ImageHeader> read_png_header(std::string_view file) {
  spng_ihdr header{};
  if (spng_get_ihdr(open(file).get(), &header) != 0) return std::nullopt;
  return ImageHeader{"png", static_cast<int>(header.width), static_cast<int>(header.height)};
}

bool decode_png(std::string_view file, Image& image) {
  if (decode_plain_png(file, image)) return true;
  return spng_decode_image(open(file).get(), image.bytes(), image.pixels.size() * sizeof(Pixel), SPNG_FMT_RGBA8,
                           SPNG_DECODE_TRNS) == 0;
}

}  // namespace farframe::codecs
