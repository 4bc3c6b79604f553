#pragma once

#include "renderer/image/decode.h"

// The per-format halves of decode.h. A decoder fills an image of the size that its header reader gave, and returns
// whether it could.
namespace farframe::codecs {

std::optional<ImageHeader> read_png_header(std::string_view file);
bool decode_png(std::string_view file, Image& image);

std::optional<ImageHeader> read_jpeg_header(std::string_view file);
bool decode_jpeg(std::string_view file, Image& image);

std::optional<ImageHeader> read_webp_header(std::string_view file);
bool decode_webp(std::string_view file, Image& image);

std::optional<ImageHeader> read_tiff_header(std::string_view file);
bool decode_tiff(std::string_view file, Image& image);
bool decode_float_tiff(std::string_view file, const ImageHeader& header, const TakeRow& take);

std::optional<ImageHeader> read_exr_header(std::string_view file);
bool decode_exr(std::string_view file, const ImageHeader& header, const TakeRow& take);

inline const unsigned char* unsigned_data(std::string_view file) {
  return reinterpret_cast<const unsigned char*>(file.data());
}

// Decodes the common kind of PNG, 8-bit RGB or RGBA and not interlaced, several times faster than a general library.
// Decoding textures is most of a textured thumbnail. Returns false for any other kind, and for any flaw.
bool decode_plain_png(std::string_view file, Image& image);

}  // namespace farframe::codecs
