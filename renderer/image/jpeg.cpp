#include <algorithm>
#include <stdexcept>

#include <turbojpeg.h>

#include "renderer/image/codecs.h"
#include "renderer/image/encode.h"

namespace farframe {
namespace {

using Handle = std::unique_ptr<void, decltype(&tjDestroy)>;

}  // namespace

std::string encode_jpeg(const Image& image, int quality) {
  const Handle handle(tjInitCompress(), tjDestroy);
  // Halved colour resolution smears thin coloured lines, which matters to someone who asks for high quality.
  const int subsampling = quality >= 90 ? TJSAMP_444 : TJSAMP_420;
  unsigned char* data = nullptr;
  unsigned long size = 0;
  const int status = tjCompress2(handle.get(), image.bytes(), image.width, 0, image.height, TJPF_RGBX, &data, &size,
                                 subsampling, quality, 0);
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(data, tjFree);
  if (status != 0) throw std::runtime_error(tjGetErrorStr2(handle.get()));
  return {reinterpret_cast<const char*>(data), size};
}

std::optional<ImageHeader> codecs::read_jpeg_header(std::string_view file) {
  const Handle handle(tjInitDecompress(), tjDestroy);
  ImageHeader header{"jpeg"};
  int subsampling = 0, color_space = 0;
  // This reports an error for unusual subsampling that still decodes, so the size is what tells.
  tjDecompressHeader3(handle.get(), unsigned_data(file), file.size(), &header.width, &header.height, &subsampling,
                      &color_space);
  return header;
}

bool codecs::decode_jpeg(std::string_view file, Image& image) {
  const Handle handle(tjInitDecompress(), tjDestroy);
  const auto decode_as = [&](int format) {
    const auto decode = [&] {
      return tjDecompress2(handle.get(), unsigned_data(file), file.size(), image.bytes(), image.width, 0, image.height,
                           format, TJFLAG_LIMITSCANS) == 0;
    };
    if (decode()) return true;
    // A warning is a flaw that the decoder may get past, like stray bytes between segments. If it does not, no old
    // memory must be left on show.
    if (tjGetErrorCode(handle.get()) != TJERR_WARNING ||
        std::string_view(tjGetErrorStr2(handle.get())).starts_with("Premature end") ||
        file.find("\xFF\xD9", file.rfind("\xFF\xDA")) == std::string_view::npos)
      return false;
    std::ranges::fill(image.pixels, Pixel{0, 0, 0, 255});
    decode();
    return true;
  };
  int width = 0, height = 0, subsampling = 0, color_space = 0;
  tjDecompressHeader3(handle.get(), unsigned_data(file), file.size(), &width, &height, &subsampling, &color_space);
  if (color_space != TJCS_CMYK && color_space != TJCS_YCCK) return decode_as(TJPF_RGBA);
  if (!decode_as(TJPF_CMYK)) return false;
  // Inks are stored inverted, so each channel is its ink times black.
  for (Pixel& pixel : image.pixels) {
    const auto inked = [&](uint8_t ink) { return static_cast<uint8_t>(ink * pixel.a / 255); };
    pixel = {inked(pixel.r), inked(pixel.g), inked(pixel.b), 255};
  }
  return true;
}

}  // namespace farframe
