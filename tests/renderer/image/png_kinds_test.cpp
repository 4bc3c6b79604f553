#include <random>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "renderer/image/decode.h"
#include "tests/support/archives.h"

namespace farframe {
namespace {

enum ColorType { grey = 0, rgb = 2, indexed = 3, grey_alpha = 4, rgba = 6 };

std::string big_endian(uint32_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
  return bytes;
}

std::string chunk(const std::string& type, const std::string& content) {
  const std::string body = type + content;
  return big_endian(content.size(), 4) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()), 4);
}

// As the PNG specification words it.
int predict(int filter, int a, int b, int c) {
  const int p = a + b - c, pa = std::abs(p - a), pb = std::abs(p - b), pc = std::abs(p - c);
  const int paeth = pa <= pb && pa <= pc ? a : pb <= pc ? b : c;
  return std::array{0, a, b, (a + b) / 2, paeth}.at(filter);
}

// A random picture of one kind, which knows both its file and its pixels.
struct Specimen {
  ColorType type;
  int depth;
  bool has_clear, is_interlaced;
  int width, height;
  std::mt19937 random{static_cast<unsigned>(width * height + depth)};
  int channels = std::array{1, 0, 3, 1, 2, 0, 4}[type];
  std::vector<int> samples = make_samples();

  // Few values in some rows, for ties between neighbours and for more than one clear pixel.
  std::vector<int> make_samples() {
    std::vector<int> made(static_cast<size_t>(width) * height * channels);
    for (size_t i = 0; i < made.size(); ++i)
      made[i] = static_cast<int>(random() % (1u << (i / channels / width % 3 == 0 ? std::min(depth, 2) : depth)));
    return made;
  }

  static Pixel palette(int index) {
    return {static_cast<uint8_t>(index * 7), static_cast<uint8_t>(255 - index), static_cast<uint8_t>(index), 255};
  }

  // The first pixel's colour is the clear one. In a palette, the first entry is half clear.
  Buffer<Pixel> pixels() const {
    Buffer<Pixel> all;
    for (auto at = samples.begin(); at != samples.end(); at += channels) {
      const auto level = [&](int i) {
        return static_cast<uint8_t>(depth == 16 ? at[i] >> 8 : at[i] * 255 / ((1 << depth) - 1));
      };
      Pixel pixel = type == indexed ? palette(*at)
                                    : Pixel{level(0), level(channels > 2 ? 1 : 0), level(channels > 2 ? 2 : 0),
                                            channels % 2 == 0 ? level(channels - 1) : uint8_t{255}};
      if (has_clear && type == indexed && *at == 0) pixel.a = 100;
      if (has_clear && type != indexed && std::equal(at, at + channels, samples.begin())) pixel.a = 0;
      all.push_back(pixel);
    }
    return all;
  }

  std::vector<uint8_t> packed_row(int y, int left, int step) const {
    std::vector<uint8_t> row;
    for (int x = left, bit = 0; x < width; x += step) {
      for (int i = 0; i < channels * depth; ++i, ++bit) {
        if (bit % 8 == 0) row.push_back(0);
        row.back() |= (samples[(y * width + x) * channels + i / depth] >> (depth - 1 - i % depth) & 1) << (7 - bit % 8);
      }
    }
    return row;
  }

  std::string filtered_rows(int left, int top, int step_x, int step_y) {
    std::string rows;
    std::vector<uint8_t> above;
    const size_t back = std::max(1, channels * depth / 8);
    for (int y = top; y < height && left < width; y += step_y) {
      const std::vector<uint8_t> row = packed_row(y, left, step_x);
      above.resize(row.size());
      // Some runs of rows use only None and Up, which have a way of their own.
      const int filter = static_cast<int>(y / 32 % 2 == 1 ? random() % 2 * 2 : random() % 5);
      rows += static_cast<char>(filter);
      for (size_t i = 0; i < row.size(); ++i)
        rows += static_cast<char>(
            row[i] - predict(filter, i < back ? 0 : row[i - back], above[i], i < back ? 0 : above[i - back]));
      above = row;
    }
    return rows;
  }

  std::string file() {
    constexpr int adam7[][4] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    std::string rows = is_interlaced ? "" : filtered_rows(0, 0, 1, 1), colors, clear = type == indexed ? "\x64" : "";
    for (const auto& [left, top, step_x, step_y] : std::span(adam7).first(is_interlaced ? 7 : 0))
      rows += filtered_rows(left, top, step_x, step_y);
    for (int i = 0; type == indexed && i < 1 << depth; ++i)
      colors += big_endian(palette(i).r << 16 | palette(i).g << 8 | palette(i).b, 3);
    for (int i = 0; type != indexed && i < channels; ++i) clear += big_endian(samples[i], 2);
    const std::string packed = test::deflated(rows, MAX_WBITS);
    return "\x89PNG\r\n\x1a\n" +
           chunk("IHDR", big_endian(width, 4) + big_endian(height, 4) + big_endian(depth << 8 | type, 2) +
                             big_endian(is_interlaced, 3)) +
           (type == indexed ? chunk("PLTE", colors) : "") + (has_clear ? chunk("tRNS", clear) : "") +
           chunk("IDAT", packed.substr(0, 1)) + chunk("IDAT", packed.substr(1, packed.size() / 2)) +
           chunk("IDAT", packed.substr(1 + packed.size() / 2)) + chunk("IEND", "");
  }
};

void expect_decoded_on_every_processor(Specimen specimen) {
  SCOPED_TRACE(testing::Message() << "type " << specimen.type << ", " << specimen.depth << " bits, clear "
                                  << specimen.has_clear << ", interlaced " << specimen.is_interlaced << ", "
                                  << specimen.width << " x " << specimen.height);
  const std::string file = specimen.file();
  const Buffer<Pixel> expected = specimen.pixels();
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_NO_THROW(EXPECT_TRUE(decode_image(file).pixels == expected) << hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Png, EveryKindGivesItsPixels) {
  for (const ColorType type : {grey, rgb, indexed, grey_alpha, rgba}) {
    for (const int depth : {1, 2, 4, 8, 16}) {
      if (depth < 8 ? type != grey && type != indexed : depth == 16 && type == indexed) continue;
      for (int choices = 0; choices < (type < grey_alpha ? 4 : 2); ++choices) {
        for (const auto& [width, height] : {std::pair{1, 2}, {3, 5}, {37, 83}})
          expect_decoded_on_every_processor({type, depth, choices >= 2, choices % 2 == 1, width, height});
      }
    }
  }
}

TEST(Png, AFileOfManyBlocksGivesItsPixels) {
  for (const bool is_interlaced : {false, true})
    expect_decoded_on_every_processor({rgb, 8, false, is_interlaced, 1030, 270});
}

}  // namespace
}  // namespace farframe
