#include "renderer/image/decode.h"

#include <algorithm>
#include <climits>

#include <stb/stb_image.h>

#include "base/error.h"
#include "base/limits.h"
#include "renderer/image/codecs.h"
#include "renderer/image/srgb.h"

namespace farframe {
namespace {

std::optional<ImageHeader> read_other_header(std::string_view file) {
  ImageHeader header{"image"};
  if (file.size() > INT_MAX || !stbi_info_from_memory(codecs::unsigned_data(file), static_cast<int>(file.size()),
                                                      &header.width, &header.height, nullptr)) {
    return std::nullopt;
  }
  // A BMP stored from the top has a negative height.
  header.height = header.height == INT_MIN ? 0 : std::abs(header.height);
  return header;
}

bool decode_other(std::string_view file, const ImageHeader& header, const TakePixels& take) {
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(codecs::unsigned_data(file), static_cast<int>(file.size()), &width, &height, &channels, 4),
      stbi_image_free);
  if (!pixels || width != header.width || height != header.height) return false;
  for (ptrdiff_t y = 0; y < height; ++y) take(reinterpret_cast<const Pixel*>(pixels.get()) + y * width);
  return true;
}

struct Codec {
  std::string_view signature;
  std::optional<ImageHeader> (*read_header)(std::string_view);
  bool (*decode)(std::string_view, const ImageHeader&, const TakePixels&);
  bool (*decode_floats)(std::string_view, const ImageHeader&, RowOrder, const TakeRow&) = nullptr;
};

Codec codec_for(std::string_view file) {
  for (const Codec& codec : {Codec{"\x89PNG", codecs::read_png_header, codecs::decode_png},
                             Codec{"\xFF\xD8", codecs::read_jpeg_header, codecs::decode_jpeg},
                             Codec{"RIFF", codecs::read_webp_header, codecs::decode_webp},
                             Codec{"II", codecs::read_tiff_header, codecs::decode_tiff, codecs::decode_float_tiff},
                             Codec{"MM", codecs::read_tiff_header, codecs::decode_tiff, codecs::decode_float_tiff},
                             Codec{"v/1\x01", codecs::read_exr_header, nullptr, codecs::decode_exr}}) {
    if (file.starts_with(codec.signature)) return codec;
  }
  return {"", read_other_header, decode_other};
}

[[noreturn]] void refuse_damaged(const ImageHeader& header) {
  const bool may_be_rare_kind = header.format == "tiff" || header.format == "exr";
  throw Error(ErrorCode::unknown_format, "it is damaged or cut short{}",
              may_be_rare_kind ? ", or stores its pixels in an unusual way" : "");
}

// Up to this size, an image is decoded whole if that is faster.
bool is_modest(const ImageHeader& header) {
  return int64_t{header.width} * header.height <= 4096 * 4096;
}

void quantize(std::span<const glm::vec4> row, bool is_color, Pixel* out) {
  const SrgbTables& tables = srgb_tables();
  // NaN becomes zero.
  const auto scaled = [](float value, float top) {
    return static_cast<uint32_t>(value > 0 ? std::min(value, 1.f) * top + 0.5f : 0);
  };
  const auto plain = [&](float value) { return static_cast<uint8_t>(scaled(value, 255)); };
  std::ranges::transform(row, out, [&](const glm::vec4& value) {
    const auto channel = [&](float linear) {
      return is_color ? tables.encode(scaled(value.a > 0 && value.a < 1 ? linear / value.a : linear, 65535))
                      : plain(linear);
    };
    return Pixel{channel(value.r), channel(value.g), channel(value.b), plain(value.a)};
  });
}

void decode_quantized(std::string_view file, const ImageHeader& header, bool is_color, const TakePixels& take) {
  if (is_modest(header)) {
    Image image(header.width, header.height);
    decode_floats(file, header, [&](int y, std::span<const glm::vec4> row) { quantize(row, is_color, image.row(y)); });
    return codecs::take_each_row(image, take);
  }
  Buffer<Pixel> pixels(header.width);
  const auto pass_on = [&](int /*y*/, std::span<const glm::vec4> row) {
    quantize(row, is_color, pixels.data());
    take(pixels.data());
  };
  decode_floats(file, header, pass_on, RowOrder::from_top);
}

}  // namespace

std::optional<ImageHeader> read_image_header(std::string_view file) {
  const auto header = codec_for(file).read_header(file);
  return header && header->width > 0 && header->height > 0 ? header : std::nullopt;
}

ImageHeader require_image_header(std::string_view file) {
  const auto header = read_image_header(file);
  if (!header)
    throw Error(ErrorCode::unknown_format, "it is not a PNG, JPEG, WebP, TIFF, OpenEXR, BMP, GIF or TGA image");
  if (header->width > limits::texture_side || header->height > limits::texture_side) {
    throw Error(ErrorCode::limit_exceeded, "it is {} x {} pixels; a texture may be up to {} on each side",
                header->width, header->height, limits::texture_side);
  }
  return *header;
}

ImageHeader shrunk(const ImageHeader& header, int most_halvings) {
  ImageHeader smaller = header;
  // libwebp scales more slowly than it decodes, so that only saves memory.
  const auto can_halve = [&] {
    return header.format == "jpeg" ? smaller.halvings < 3 : header.format == "webp" && !is_modest(smaller);
  };
  for (; smaller.halvings < most_halvings && can_halve(); ++smaller.halvings) {
    smaller.width = (smaller.width + 1) / 2;
    smaller.height = (smaller.height + 1) / 2;
  }
  return smaller;
}

void decode_rows(std::string_view file, const ImageHeader& header, bool is_color, const TakePixels& take) {
  if (header.has_floats) return decode_quantized(file, header, is_color, take);
  if (!codec_for(file).decode(file, header, take)) refuse_damaged(header);
}

void decode_floats(std::string_view file, const ImageHeader& header, const TakeRow& take, RowOrder order) {
  if (!codec_for(file).decode_floats(file, header, order, take)) refuse_damaged(header);
}

Image decode_image(std::string_view file) {
  const ImageHeader header = require_image_header(file);
  Image image(header.width, header.height);
  int y = 0;
  decode_rows(file, header, true, [&](const Pixel* row) { std::copy_n(row, image.width, image.row(y++)); });
  return image;
}

}  // namespace farframe
