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
  int halvings = 0;         // How often the file's own size was halved to give this one.
};

// Reads no further than the size. Empty if the bytes are not an image of a kind that decode_image reads.
std::optional<ImageHeader> read_image_header(std::string_view file);

// The file is untrusted. Throws an Error if it is damaged, of another kind, or too large.
// Floats are taken as colours, and become sRGB.
Image decode_image(std::string_view file);

// Throws an Error if the file is not an image, or is too large to decode.
ImageHeader require_image_header(std::string_view file);

// The header for decoding a smaller image, where the format makes that cheaper: halved up to `most_halvings` times, and
// rounded up. Such an image averages the values as they are stored, not in linear light.
ImageHeader shrunk(const ImageHeader& header, int most_halvings);

// Is given each row once, from the top, and one at a time, but on any thread. The row lasts until it returns.
using TakePixels = std::function<void(const Pixel* row)>;

// Decodes a file, given its required header, which may have been shrunk. Floats become sRGB if it `is_color`, and
// otherwise stay linear. Throws an Error, perhaps after giving some rows.
void decode_rows(std::string_view file, const ImageHeader& header, bool is_color, const TakePixels& take);

// Is given each row once, as RGBA that may be NaN or infinite.
using TakeRow = std::function<void(int y, std::span<const glm::vec4> row)>;

enum class RowOrder { from_top, side_by_side };

// For an image that `has_floats`, given its required header. Colours are multiplied by alpha. Throws an Error.
void decode_floats(std::string_view file, const ImageHeader& header, const TakeRow& take,
                   RowOrder order = RowOrder::side_by_side);

}  // namespace farframe
