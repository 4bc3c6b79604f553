#include <algorithm>
#include <bit>
#include <random>

#include <gtest/gtest.h>

#include "base/error.h"
#include "renderer/image/decode.h"
#include "renderer/image/encode.h"
#include "renderer/image/panorama.h"
#include "renderer/image/srgb.h"

namespace farframe {
namespace {

using namespace std::string_literals;

Image noise(int width, int height, bool is_opaque) {
  std::mt19937 random(width * height);
  Image image(width, height);
  std::generate_n(image.bytes(), 4 * image.pixels.size(), [&] { return static_cast<uint8_t>(random()); });
  for (Pixel& pixel : image.pixels) pixel.a = is_opaque ? 255 : pixel.a;
  return image;
}

// A cut that takes only what follows the pixels may pass. Each cut has a block of its own, so that a sanitizer sees
// any read past its end.
template <class Decode>
void expect_cuts_refused(const std::string& file, const Decode& decode) {
  const auto whole = decode(file);
  for (size_t size = 0; size < file.size(); ++size) {
    const std::vector<char> cut(file.data(), file.data() + size);
    try {
      EXPECT_TRUE(decode({cut.data(), size}) == whole) << size << " of " << file.size() << " bytes gave other pixels";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::unknown_format) << size;
    }
  }
}

Buffer<Pixel> pixels_of(std::string_view file) {
  return decode_image(file).pixels;
}

Buffer<glm::vec3> texels_of(std::string_view file) {
  return decode_panorama(file).texels;
}

// Each texel is (1, 0.5, 0.25): mantissas of 128, 64 and 32, times 2 to the power 129 - 136.
std::string radiance_file(int width, int height, const std::string& row) {
  std::string file = fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", height, width);
  for (int y = 0; y < height; ++y) file += row;
  return file;
}

const std::string plain_row = "\x80\x40\x20\x81\x80\x40\x20\x81";
// The width, then each channel: red as eight single bytes and the others as runs of eight.
const std::string packed_row = "\x02\x02\x00\x08"s + "\x08" + std::string(8, '\x80') + "\x88\x40\x88\x20\x88\x81";

TEST(Srgb, EveryLevelSurvivesTheTables) {
  const SrgbTables& tables = srgb_tables();
  for (int level = 0; level < 256; ++level) EXPECT_EQ(tables.encode(tables.to_linear[level]), level);
  EXPECT_NEAR(tables.to_linear[128], 0.215861 * 65535, 1);
  EXPECT_EQ(tables.encode(32768), 188);
}

TEST(Png, KeepsEveryPixel) {
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 300}, {301, 1}, {33, 17}, {700, 500}}) {
    for (const bool is_opaque : {false, true}) {
      const Image image = noise(width, height, is_opaque), read = decode_image(encode_png(image));
      EXPECT_EQ(read.width, width);
      EXPECT_TRUE(read.pixels == image.pixels) << width << " x " << height;
    }
  }
}

// Runs of every length, and bytes so unevenly common that their best codes would be too long for deflate.
TEST(Png, KeepsRunsAndRareBytes) {
  std::mt19937 random(3);
  for (const int width : {2, 15, 64, 67, 1000}) {
    Image image(width, 150);
    for (size_t at = 0; at < image.pixels.size();) {
      const auto rare = [&] { return static_cast<uint8_t>(std::countr_zero(random() | 1u << 24)); };
      const size_t run = std::min<size_t>(image.pixels.size() - at, random() % 50 == 0 ? random() % 300 : 1 + at % 2);
      std::fill_n(&image.pixels[at], run, Pixel{rare(), rare(), rare(), rare()});
      at += run;
    }
    EXPECT_TRUE(decode_image(encode_png(image)).pixels == image.pixels) << width;
  }
}

TEST(Png, APlainPictureTakesFewBytes) {
  Image image(512, 512);
  std::ranges::fill(image.pixels, Pixel{9, 8, 7, 255});
  EXPECT_LT(encode_png(image).size(), 8000u);
}

// Each square of 16 pixels has one grey, which JPEG keeps.
TEST(Jpeg, PlainAreasAndTheRestStayInTheirPlaces) {
  for (const auto& [width, height] : {std::pair{1, 1}, {40, 900}, {128, 16}, {1280, 200}, {1141, 203}}) {
    Image image(width, height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const int square = x / 16 + y / 16 * 37;
        const auto level = static_cast<uint8_t>(square % 29 == 0 ? square * 7 : y / 48 % 2 * 255);
        image.row(y)[x] = {level, level, level, 255};
      }
    }
    for (const int quality : {80, 95}) {
      const Image read = decode_image(encode_jpeg(image, quality));
      ASSERT_EQ(std::pair(read.width, read.height), std::pair(width, height));
      for (size_t i = 0; i < read.pixels.size(); ++i) ASSERT_NEAR(read.pixels[i].g, image.pixels[i].g, 1) << width;
    }
  }
}

TEST(Png, EveryCutIsRefused) {
  expect_cuts_refused(encode_png(noise(12, 9, false)), pixels_of);
}

TEST(Jpeg, EveryCutIsRefused) {
  for (const int quality : {60, 95}) expect_cuts_refused(encode_jpeg(noise(20, 18, true), quality), pixels_of);
}

TEST(Webp, EveryCutIsRefused) {
  for (const bool is_opaque : {false, true}) expect_cuts_refused(encode_webp(noise(20, 18, is_opaque), 80), pixels_of);
}

TEST(Radiance, ReadsPlainAndPackedRows) {
  const glm::vec3 texel(1, 0.5, 0.25);
  EXPECT_TRUE(texels_of(radiance_file(2, 3, plain_row)) == Buffer<glm::vec3>(6, texel));
  EXPECT_TRUE(texels_of(radiance_file(8, 3, packed_row)) == Buffer<glm::vec3>(24, texel));
}

TEST(Radiance, EveryCutIsRefused) {
  expect_cuts_refused(radiance_file(2, 30, plain_row), texels_of);
  expect_cuts_refused(radiance_file(8, 30, packed_row), texels_of);
}

TEST(Panorama, ShrinkingWeighsRowsByTheirShareOfTheSphere) {
  Panorama panorama(64, 96);
  for (int y = 0; y < panorama.height; ++y) std::fill_n(&panorama.at(0, y), panorama.width, glm::vec3(y < 32 ? 1 : 0));
  // The cap within 60 degrees of a pole is a quarter of the sphere.
  EXPECT_NEAR(resize(panorama, 1, 1).at(0, 0).r, 0.25, 1e-3);
}

TEST(Jpeg, StripsJoinIntoOnePicture) {
  // The tall ones take more strips than there are restart markers.
  for (const auto& [width, height] : {std::pair{1, 1}, {700, 97}, {1001, 779}, {9000, 150}}) {
    Image image(width, height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x)
        image.row(y)[x] = {static_cast<uint8_t>(200 * x / width), static_cast<uint8_t>(200 * y / height), 90, 255};
    }
    for (const int quality : {85, 95}) {
      const Image read = decode_image(encode_jpeg(image, quality));
      ASSERT_EQ(std::pair(read.width, read.height), std::pair(width, height));
      int worst = 0;
      for (size_t i = 0; i < 4 * image.pixels.size(); i += 7)
        worst = std::max(worst, std::abs(read.bytes()[i] - image.bytes()[i]));
      EXPECT_LE(worst, 6) << width << " x " << height << " at " << quality;
    }
  }
}

}  // namespace
}  // namespace farframe
