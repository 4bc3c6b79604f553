#include <algorithm>
#include <climits>
#include <cstdio>

#include <glm/gtc/packing.hpp>
#include <tiffio.h>

#include "base/parallel.h"
#include "renderer/image/codecs.h"

namespace farframe::codecs {
namespace {

// libtiff's handle on a file in memory.
class Tiff {
 public:
  // `most_bytes` bounds each of libtiff's allocations.
  Tiff(std::string_view file, size_t most_bytes) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    const auto keep_quiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_quiet, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_quiet, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(most_bytes + file.size()));
    tiff_.reset(TIFFClientOpenExt(
        "image", "r", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
        [](thandle_t) { return 0; }, [](thandle_t self) { return toff_t{of(self).file_.size()}; }, map,
        [](thandle_t, void*, toff_t) {}, options.get()));
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  // Null if the file could not be opened.
  TIFF* get() const { return tiff_.get(); }

  template <class T>
  T field(uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  // What each sample after the colours stands for.
  std::vector<uint16_t> extra_samples() const {
    uint16_t count = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetFieldDefaulted(get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return {kinds, kinds + count};
  }

 private:
  static Tiff& of(thandle_t self) { return *static_cast<Tiff*>(self); }

  static tmsize_t read(thandle_t self, void* data, tmsize_t size) {
    Tiff& tiff = of(self);
    const size_t count = tiff.at_ < tiff.file_.size() ? tiff.file_.copy(static_cast<char*>(data), size, tiff.at_) : 0;
    tiff.at_ += count;
    return static_cast<tmsize_t>(count);
  }

  // libtiff only reads what is mapped.
  static int map(thandle_t self, void** start, toff_t* size) {
    *start = const_cast<char*>(of(self).file_.data());
    *size = of(self).file_.size();
    return 1;
  }

  static toff_t seek(thandle_t self, toff_t offset, int from) {
    Tiff& tiff = of(self);
    return tiff.at_ = offset + (from == SEEK_CUR ? tiff.at_ : from == SEEK_END ? tiff.file_.size() : 0);
  }

  std::string_view file_;
  toff_t at_ = 0;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

// Enough for the whole image as one strip of floats, or for a tile that overhangs a small one.
size_t room_for(int width, int height) {
  return sizeof(glm::vec4) * width * height + (size_t{32} << 20);
}

void divide_by_alpha(Image& image) {
  for (Pixel& pixel : image.pixels) {
    if (pixel.a == 0 || pixel.a == 255) continue;
    for (uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b})
      *channel = std::min(255, (*channel * 255 + pixel.a / 2) / pixel.a);
  }
}

}  // namespace

std::optional<ImageHeader> read_tiff_header(std::string_view file) {
  const Tiff tiff(file, room_for(0, 0));
  if (!tiff.get()) return std::nullopt;
  const auto side = [&](uint32_t tag) {
    return static_cast<int>(std::min<uint32_t>(tiff.field<uint32_t>(tag), INT_MAX));
  };
  return ImageHeader{"tiff", side(TIFFTAG_IMAGEWIDTH), side(TIFFTAG_IMAGELENGTH),
                     tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP};
}

bool decode_tiff(std::string_view file, const ImageHeader& header, const TakePixels& take) {
  const Tiff tiff(file, room_for(header.width, header.height));
  if (!tiff.get()) return false;
  // libtiff multiplies colours by alpha, and so loses them, unless it is told that they already are.
  std::vector<uint16_t> extras = tiff.extra_samples();
  const bool is_multiplied =
      !extras.empty() && std::exchange(extras[0], EXTRASAMPLE_ASSOCALPHA) == EXTRASAMPLE_ASSOCALPHA;
  if (!extras.empty()) TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  TIFFRGBAImage reader{};
  char complaint[1024];
  if (!TIFFRGBAImageOK(tiff.get(), complaint) || !TIFFRGBAImageBegin(&reader, tiff.get(), 1, complaint)) return false;
  const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> closer(&reader, TIFFRGBAImageEnd);
  reader.req_orientation = ORIENTATION_TOPLEFT;
  // A band is a whole number of strips or tiles, so that none is decoded twice. Other orientations are read whole.
  const auto block_rows = std::clamp<size_t>(
      tiff.field<uint32_t>(TIFFIsTiled(tiff.get()) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP), 1, header.height);
  const int band_rows = reader.orientation == ORIENTATION_TOPLEFT
                            ? static_cast<int>(divide_up(64, block_rows) * block_rows)
                            : header.height;
  for (; reader.row_offset < header.height; reader.row_offset += band_rows) {
    Image band(header.width, std::min(band_rows, header.height - reader.row_offset));
    if (!TIFFRGBAImageGet(&reader, reinterpret_cast<uint32_t*>(band.bytes()), band.width, band.height)) return false;
    if (is_multiplied) divide_by_alpha(band);
    take_each_row(band, take);
  }
  return true;
}

// libtiff turns only whole numbers into pixels. Here a strip is read as a tile that is as wide as the image.
bool decode_float_tiff(std::string_view file, const ImageHeader& header, RowOrder /*order*/, const TakeRow& take) {
  const size_t room = room_for(header.width, header.height), width = header.width, height = header.height;
  const Tiff tiff(file, room);
  if (!tiff.get()) return false;
  const bool is_tiled = TIFFIsTiled(tiff.get()),
             is_planar = tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const size_t bits = tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE),
               samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const size_t columns = is_tiled ? tiff.field<uint32_t>(TIFFTAG_TILEWIDTH) : width,
               rows =
                   std::min<size_t>(height, tiff.field<uint32_t>(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP));
  const size_t used = std::min<size_t>(samples, 4), per_pixel = is_planar ? 1 : samples,
               pixel_size = per_pixel * bits / 8;
  if ((bits != 16 && bits != 32) || rows == 0 || columns == 0 || samples == 0 || columns * pixel_size > room / rows)
    return false;
  const std::vector<uint16_t> extras = tiff.extra_samples();
  const bool is_straight = !extras.empty() && extras[0] == EXTRASAMPLE_UNASSALPHA;

  Buffer<char> block(rows * columns * pixel_size);
  Buffer<glm::vec4> band(rows * width);
  const auto read_block = [&](uint32_t left, uint32_t top, uint16_t plane, size_t height_here) {
    const auto size = static_cast<tmsize_t>(height_here * columns * pixel_size);
    TIFF* handle = tiff.get();
    if (size != (is_tiled
                     ? TIFFReadEncodedTile(handle, TIFFComputeTile(handle, left, top, 0, plane), block.data(), size)
                     : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, top, plane), block.data(), size)))
      return false;
    for (size_t y = 0; y < height_here; ++y) {
      for (size_t x = 0; x < std::min(columns, width - left); ++x) {
        for (size_t i = 0; i < std::min(per_pixel, used); ++i) {
          const char* at = &block[(y * columns + x) * pixel_size + i * bits / 8];
          band[y * width + left + x][static_cast<int>(plane + i)] =
              bits == 32 ? load<float>(at) : glm::unpackHalf1x16(load<uint16_t>(at));
        }
      }
    }
    return true;
  };
  for (size_t top = 0; top < height; top += rows) {
    const size_t height_here = std::min(rows, height - top);
    for (size_t plane = 0; plane < (is_planar ? used : 1); ++plane) {
      for (size_t left = 0; left < width; left += columns) {
        if (!read_block(left, top, plane, height_here)) return false;
      }
    }
    for (size_t y = 0; y < height_here; ++y) {
      const std::span row(&band[y * width], width);
      for (glm::vec4& value : row) {
        const float alpha = used % 2 == 0 ? value[static_cast<int>(used - 1)] : 1;
        value = {(used < 3 ? glm::vec3(value.r) : glm::vec3(value)) * (is_straight ? alpha : 1), alpha};
      }
      take(static_cast<int>(top + y), row);
    }
  }
  return true;
}

}  // namespace farframe::codecs
