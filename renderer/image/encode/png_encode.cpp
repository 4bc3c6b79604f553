// General PNG libraries take longer to write a picture than we take to draw it. This writer uses one filter and
// a deflate of runs alone, on strips that are compressed side by side and joined into one stream.

#include <algorithm>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "base/parallel.h"
#include "renderer/image/encode.h"
#include "renderer/image/encode/run_deflater.h"

namespace farframe {
namespace {

constexpr size_t strip_bytes = 128 << 10;
constexpr char gray = 0, rgba = 6;

struct Raster {
  const uint8_t* bytes;
  int width, height;
  size_t stride;
  char bit_depth, color_type;
};

std::string big_endian(uint32_t value) {
  value = __builtin_bswap32(value);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// `chunk` has four bytes of room for its size, its type, and its data.
std::string close_chunk(std::string chunk) {
  chunk.replace(0, 4, big_endian(static_cast<uint32_t>(chunk.size() - 8)));
  chunk += big_endian(crc32_gzip_refl(0, reinterpret_cast<uint8_t*>(&chunk[4]), chunk.size() - 4));
  return chunk;
}

std::string chunk(std::string_view type, std::string_view data) {
  return close_chunk(big_endian(0).append(type).append(data));
}

// Stores each byte as its difference from the one above.
void filter_row(const Raster& image, int y, uint8_t* out) {
  constexpr uint8_t no_filter = 0, up_filter = 2;
  using Block = uint8_t __attribute__((vector_size(16)));
  const size_t stride = image.stride;
  const uint8_t* row = image.bytes + y * stride;
  *out++ = y == 0 ? no_filter : up_filter;
  if (y == 0) {
    std::memcpy(out, row, stride);
    return;
  }
  const uint8_t* above = row - stride;
  size_t i = 0;
#pragma GCC unroll 4
  for (; i + sizeof(Block) <= stride; i += sizeof(Block)) {
    const Block difference = load<Block>(row + i) - load<Block>(above + i);
    std::memcpy(out + i, &difference, sizeof difference);
  }
  for (; i < stride; ++i) out[i] = row[i] - above[i];
}

struct Strip {
  std::string chunk;
  uint32_t checksum;
  size_t filtered_size;
};

Strip compress_rows(const Raster& image, int first, int last) {
  Buffer<uint8_t> row(1 + image.stride);
  RunDeflater deflater(last - first, row.size());
  uint32_t checksum = 1;
  for (int y = first; y < last; ++y) {
    filter_row(image, y, row.data());
    checksum = isal_adler32(checksum, row.data(), row.size());
    deflater.add(row);
  }
  std::string data = big_endian(0) + "IDAT";
  deflater.finish(last == image.height, data);
  return {close_chunk(std::move(data)), checksum, (last - first) * row.size()};
}

std::string encode(const Raster& image) {
  using namespace std::string_view_literals;
  const size_t rows = std::max<size_t>(1, strip_bytes / image.stride);
  std::vector<Strip> strips(divide_up(image.height, rows));
  parallel_runs(image.height, rows, [&](size_t first, size_t last) {
    strips[first / rows] = compress_rows(image, static_cast<int>(first), static_cast<int>(last));
  });

  constexpr auto not_interlaced = "\0\0\0"sv, perceptual_intent = "\0"sv, zlib_header = "\x78\x01"sv;
  std::string file = "\x89PNG\r\n\x1a\n";
  file += chunk(
      "IHDR",
      (big_endian(image.width) + big_endian(image.height) + image.bit_depth + image.color_type).append(not_interlaced));
  if (image.color_type == rgba) file += chunk("sRGB", perceptual_intent);
  file += chunk("IDAT", zlib_header);
  constexpr size_t ending_size = 28;
  size_t size = file.size() + ending_size;
  for (const Strip& strip : strips) size += strip.chunk.size();
  file.reserve(size);
  uLong checksum = 1;
  for (const Strip& strip : strips) {
    file += strip.chunk;
    checksum = adler32_combine(checksum, strip.checksum, static_cast<z_off_t>(strip.filtered_size));
  }
  file += chunk("IDAT", big_endian(static_cast<uint32_t>(checksum)));
  file += chunk("IEND", "");
  return file;
}

}  // namespace

std::string encode_png(const Image& image) {
  return encode({image.bytes(), image.width, image.height, image.width * sizeof(Pixel), 8, rgba});
}

std::string encode_gray16_png(std::span<const uint16_t> values, int width, int height) {
  Buffer<uint16_t> swapped(values.size());
  std::ranges::transform(values, swapped.begin(), [](uint16_t value) { return __builtin_bswap16(value); });
  return encode({reinterpret_cast<const uint8_t*>(swapped.data()), width, height, width * sizeof(uint16_t), 16, gray});
}

}  // namespace farframe
