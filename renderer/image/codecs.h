#pragma once

#include <array>

#include "renderer/image/decode.h"

// The per-format halves of decode.h. A decoder gives rows of the size in the header, and returns whether it gave all.
namespace farframe::codecs {

std::optional<ImageHeader> read_png_header(std::string_view file);
bool decode_png(std::string_view file, const ImageHeader& header, const TakePixels& take);

std::optional<ImageHeader> read_jpeg_header(std::string_view file);
bool decode_jpeg(std::string_view file, const ImageHeader& header, const TakePixels& take);

std::optional<ImageHeader> read_webp_header(std::string_view file);
bool decode_webp(std::string_view file, const ImageHeader& header, const TakePixels& take);

std::optional<ImageHeader> read_tiff_header(std::string_view file);
bool decode_tiff(std::string_view file, const ImageHeader& header, const TakePixels& take);
bool decode_float_tiff(std::string_view file, const ImageHeader& header, RowOrder order, const TakeRow& take);

std::optional<ImageHeader> read_exr_header(std::string_view file);
bool decode_exr(std::string_view file, const ImageHeader& header, RowOrder order, const TakeRow& take);

inline const unsigned char* unsigned_data(std::string_view file) {
  return reinterpret_cast<const unsigned char*>(file.data());
}

inline void take_each_row(const Image& image, const TakePixels& take) {
  for (int y = 0; y < image.height; ++y) take(image.row(y));
}

// What a PNG file says before its pixels.
struct PngLayout {
  int width = 0;
  int height = 0;
  int channels = 0;
  int depth = 0;  // Bits in a sample.
  bool is_interlaced = false;
  std::optional<std::array<Pixel, 256>> palette;  // Also for greys of under eight bits, or with a clear one.
  std::optional<Pixel> clear_color;
};

// Several times faster than a general library. Decoding textures is most of a textured thumbnail.
bool read_png_rows(std::string_view file, const PngLayout& layout, const TakePixels& take);

}  // namespace farframe::codecs
