#include <stdexcept>

#include <webp/decode.h>
#include <webp/encode.h>

#include "base/error.h"
#include "renderer/image/codecs.h"
#include "renderer/image/encode.h"

namespace farframe {

std::string encode_webp(const Image& image, int quality) {
  if (image.width > WEBP_MAX_DIMENSION || image.height > WEBP_MAX_DIMENSION) {
    throw Error(ErrorCode::limit_exceeded, "a WebP picture may be up to {} pixels on each side", WEBP_MAX_DIMENSION);
  }
  WebPConfig config;
  WebPPicture picture;
  if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) throw std::runtime_error("libwebp's version differs");
  config.quality = static_cast<float>(quality);
  config.method = 1;
  config.thread_level = 1;
  config.alpha_filtering = 0;

  std::string file;
  picture.width = image.width;
  picture.height = image.height;
  picture.custom_ptr = &file;
  picture.writer = [](const uint8_t* data, size_t size, const WebPPicture* from) {
    static_cast<std::string*>(from->custom_ptr)->append(reinterpret_cast<const char*>(data), size);
    return 1;
  };
  const bool done = WebPPictureImportRGBA(&picture, image.bytes(), image.width * 4) && WebPEncode(&config, &picture);
  WebPPictureFree(&picture);
  if (!done) throw std::runtime_error(fmt::format("libwebp gave error {}", static_cast<int>(picture.error_code)));
  return file;
}

std::optional<ImageHeader> codecs::read_webp_header(std::string_view file) {
  ImageHeader header{"webp"};
  if (!WebPGetInfo(unsigned_data(file), file.size(), &header.width, &header.height)) return std::nullopt;
  return header;
}

bool codecs::decode_webp(std::string_view file, const ImageHeader& header, const TakePixels& take) {
  Image image(header.width, header.height);
  WebPDecoderConfig config;
  if (!WebPInitDecoderConfig(&config)) throw std::runtime_error("libwebp's version differs");
  config.options.use_scaling = header.halvings > 0;
  config.options.scaled_width = header.width;
  config.options.scaled_height = header.height;
  config.output.colorspace = MODE_RGBA;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {image.bytes(), image.width * 4, image.pixels.size() * sizeof(Pixel)};
  if (WebPDecode(unsigned_data(file), file.size(), &config) != VP8_STATUS_OK) return false;
  take_each_row(image, take);
  return true;
}

}  // namespace farframe
