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

// Empty for a damaged file, and for one whose clear colour has 16 bits, since our reader keeps only eight.
std::optional<PngLayout> read_layout(spng_ctx* context) {
  spng_ihdr header{};
  spng_trns clear{};
  if (spng_get_ihdr(context, &header) != 0) return std::nullopt;
  const int outcome = spng_get_trns(context, &clear), kind = header.color_type;
  const bool has_clear = outcome == 0;
  if (has_clear ? header.bit_depth == 16 : outcome != SPNG_ECHUNKAVAIL) return std::nullopt;
  constexpr int channels_by_kind[] = {1, 0, 3, 1, 2, 0, 4};
  PngLayout layout{static_cast<int>(header.width), static_cast<int>(header.height), channels_by_kind[kind],
                   header.bit_depth, header.interlace_method != 0};
  if (kind == SPNG_COLOR_TYPE_INDEXED) {
    spng_plte colors{};
    if (spng_get_plte(context, &colors) != 0) return std::nullopt;
    auto& palette = layout.palette.emplace();
    for (size_t i = 0; i < palette.size(); ++i) {
      const spng_plte_entry& color = colors.entries[i];
      palette[i] = {color.red, color.green, color.blue,
                    i < clear.n_type3_entries ? clear.type3_alpha[i] : uint8_t{255}};
    }
  } else if (kind == SPNG_COLOR_TYPE_GRAYSCALE && (has_clear || layout.depth < 8)) {
    auto& palette = layout.palette.emplace();
    const int white = (1 << layout.depth) - 1;
    for (int i = 0; i <= white; ++i) {
      const auto grey = static_cast<uint8_t>(i * 255 / white);
      palette[i] = {grey, grey, grey, has_clear && i == clear.gray ? uint8_t{0} : uint8_t{255}};
    }
  } else if (has_clear && kind == SPNG_COLOR_TYPE_TRUECOLOR) {
    layout.clear_color = {static_cast<uint8_t>(clear.red), static_cast<uint8_t>(clear.green),
                          static_cast<uint8_t>(clear.blue), 255};
  }
  return layout;
}

bool read_with_libspng(spng_ctx* context, const ImageHeader& header, const TakePixels& take) {
  Image image(header.width, header.height);
  if (spng_decode_image(context, image.bytes(), image.pixels.size() * sizeof(Pixel), SPNG_FMT_RGBA8,
                        SPNG_DECODE_TRNS) != 0)
    return false;
  take_each_row(image, take);
  return true;
}

}  // namespace

std::optional<ImageHeader> read_png_header(std::string_view file) {
  spng_ihdr header{};
  if (spng_get_ihdr(open(file).get(), &header) != 0) return std::nullopt;
  return ImageHeader{"png", static_cast<int>(header.width), static_cast<int>(header.height)};
}

bool decode_png(std::string_view file, const ImageHeader& header, const TakePixels& take) {
  const auto context = open(file);
  const std::optional<PngLayout> layout = read_layout(context.get());
  return layout ? read_png_rows(file, *layout, take) : read_with_libspng(open(file).get(), header, take);
}

}  // namespace farframe::codecs
