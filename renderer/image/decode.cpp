#include "renderer/image/decode.h"

#include <climits>

#include <stb/stb_image.h>

#include "renderer/image/codecs.h"
#include "renderer/scene/error.h"
#include "renderer/scene/limits.h"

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

bool decode_other(std::string_view file, Image& image) {
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(codecs::unsigned_data(file), static_cast<int>(file.size()), &width, &height, &channels, 4),
      stbi_image_free);
  if (!pixels || width != image.width || height != image.height) return false;
  std::memcpy(image.bytes(), pixels.get(), image.pixels.size() * sizeof(Pixel));
  return true;
}

struct Codec {
  std::string_view signature;
  std::optional<ImageHeader> (*read_header)(std::string_view);
  bool (*decode)(std::string_view, Image&);
};

Codec codec_for(std::string_view file) {
  for (const Codec& codec : {Codec{"\x89PNG", codecs::read_png_header, codecs::decode_png},
                             Codec{"\xFF\xD8", codecs::read_jpeg_header, codecs::decode_jpeg},
                             Codec{"RIFF", codecs::read_webp_header, codecs::decode_webp}}) {
    if (file.starts_with(codec.signature)) return codec;
  }
  return {"", read_other_header, decode_other};
}

}  // namespace

std::optional<ImageHeader> read_image_header(std::string_view file) {
  const auto header = codec_for(file).read_header(file);
  return header && header->width > 0 && header->height > 0 ? header : std::nullopt;
}

Image decode_image(std::string_view file) {
  const auto header = read_image_header(file);
  if (!header) throw Error(ErrorCode::unknown_format, "it is not a PNG, JPEG, WebP, BMP, GIF or TGA image");
  if (header->width > limits::texture_side || header->height > limits::texture_side) {
    throw Error(ErrorCode::limit_exceeded, "it is {} x {} pixels; a texture may be up to {} on each side",
                header->width, header->height, limits::texture_side);
  }
  Image image(header->width, header->height);
  if (!codec_for(file).decode(file, image)) throw Error(ErrorCode::unknown_format, "it is damaged or cut short");
  return image;
}

}  // namespace farframe
