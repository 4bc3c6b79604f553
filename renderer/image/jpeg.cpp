#include <algorithm>
#include <stdexcept>

#include <turbojpeg.h>

#include "base/parallel.h"
#include "renderer/image/encode.h"

namespace farframe {
namespace {

using Handle = std::unique_ptr<void, decltype(&tjDestroy)>;

constexpr int strip_pixels = 1 << 16;

// One JPEG file for some rows.
std::string encode_rows(const Image& image, int first, int last, int subsampling, int quality) {
  const Handle handle(tjInitCompress(), tjDestroy);
  unsigned long size = tjBufSize(image.width, last - first, subsampling);
  Buffer<unsigned char> room(size);
  unsigned char* data = room.data();
  if (tjCompress2(handle.get(), &image.row(first)->r, image.width, 0, last - first, TJPF_RGBX, &data, &size,
                  subsampling, quality, TJFLAG_NOREALLOC) != 0) {
    throw std::runtime_error(tjGetErrorStr2(handle.get()));
  }
  return {reinterpret_cast<const char*>(data), size};
}

size_t segment_end(std::string_view file, size_t start) {
  return start + 2 + __builtin_bswap16(load<uint16_t>(&file[start + 2]));
}

size_t find_segment(std::string_view file, char marker) {
  size_t start = 2;
  while (file.at(start + 1) != marker) start = segment_end(file, start);
  return start;
}

std::string big_endian(size_t value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

}  // namespace

// Strips are coded side by side with the same tables, and joined as the restart intervals of one scan.
std::string encode_jpeg(const Image& image, int quality) {
  constexpr char frame = '\xC0', scan = '\xDA';
  // Halved colour resolution smears thin coloured lines, which matters to someone who asks for high quality.
  const int subsampling = quality >= 90 ? TJSAMP_444 : TJSAMP_420;
  const size_t block = tjMCUHeight[subsampling], rows = divide_up(strip_pixels / image.width + 1, block) * block;
  std::vector<std::string> strips(divide_up(image.height, rows));
  parallel_runs(image.height, rows, [&](size_t first, size_t last) {
    strips[first / rows] = encode_rows(image, static_cast<int>(first), static_cast<int>(last), subsampling, quality);
  });

  const size_t scan_start = find_segment(strips[0], scan), data_start = segment_end(strips[0], scan_start);
  std::string file = strips[0].substr(0, data_start);
  file.replace(find_segment(file, frame) + 5, 2, big_endian(image.height));
  file.insert(scan_start, "\xFF\xDD" + big_endian(4) + big_endian(divide_up(image.width, block) * (rows / block)));
  for (size_t i = 0; i < strips.size(); ++i) {
    file.append(strips[i], data_start);
    // Its end marker becomes the next of the eight restart markers.
    if (i + 1 < strips.size()) file.back() = static_cast<char>(0xD0 + i % 8);
  }
  return file;
}

}  // namespace farframe
