#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "renderer/image/image.h"
#include "renderer/scene/vectors.h"

namespace farframe {

struct ImageHeader {
  std::string_view format;  // "png", "jpeg", "webp", "tiff", "exr", or "image" for BMP, GIF, TGA and PSD.
  int width = 0;
  int height = 0;
  bool has_floats = false;  // Its values are linear, and may pass 1.
};

// Reads no further than the size. Empty if the bytes are not an image of a kind that decode_image reads.
std::optional<ImageHeader> read_image_header(std::string_view file);

// The file is untrusted. Throws an Error if it is damaged, of another kind, or too large.
// Floats are taken as colours, and become sRGB.
Image decode_image(std::string_view file);

// The same for an image of normals, heights or other data, whose floats stay linear.
Image decode_data_image(std::string_view file);

// Is given each row once, in any order and on any thread, as RGBA that may be NaN or infinite.
using TakeRow = std::function<void(int y, std::span<const glm::vec4> row)>;

// Throws an Error if the file is not an image, or is too large to decode.
ImageHeader require_image_header(std::string_view file);

// For an image that `has_floats`, given its required header. Colours are multiplied by alpha. Throws an Error.
void decode_floats(std::string_view file, const ImageHeader& header, const TakeRow& take);

}  // namespace farframe
