#include "renderer/image/texture.h"

#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "renderer/image/encode.h"

namespace farframe {
namespace {

Mipmaps mipmaps_of(const Image& image, int skipped, bool is_srgb) {
  MipmapBuilder builder(image.width, image.height, skipped, is_srgb);
  for (int y = 0; y < image.height; ++y) builder.add(image.row(y));
  return builder.mipmaps();
}

Image noise(int width, int height) {
  std::mt19937 random(width * height);
  Image image(width, height);
  std::generate_n(image.bytes(), 4 * image.pixels.size(), [&] { return static_cast<uint8_t>(random()); });
  return image;
}

// The two rows or columns that make one of the next level. An odd size leaves out one near its middle.
std::array<int, 2> sources(int index, int size) {
  const int first = 2 * index + (index >= size / 2 / 2 ? size % 2 : 0);
  return size == 1 ? std::array{0, 0} : std::array{first, first + 1};
}

Image plain_half(const Image& image) {
  Image half(std::max(1, image.width / 2), std::max(1, image.height / 2));
  for (int i = 0; i < 4 * half.width * half.height; ++i) {
    int sum = 2;
    for (const int y : sources(i / 4 / half.width, image.height)) {
      for (const int x : sources(i / 4 % half.width, image.width))
        sum += image.bytes()[4 * (y * image.width + x) + i % 4];
    }
    half.bytes()[i] = static_cast<uint8_t>(sum / 4);
  }
  return half;
}

ReadyTexture decode_at(const std::string& file, TextureUse use, int level) {
  return decode_texture(file, header_for_level(require_image_header(file), use, level), use, level);
}

constexpr std::pair<int, int> sizes[] = {{1, 1}, {1, 9}, {7, 1}, {3, 3}, {64, 64}, {101, 46}, {38, 255}};

TEST(Mipmap, EachLevelIsTheMeanOfTheOneBefore) {
  for (const auto& [width, height] : sizes) {
    Image expected = noise(width, height);
    const Mipmaps mipmaps = mipmaps_of(expected, 0, false);
    EXPECT_EQ(mipmaps.level_count, 1 + static_cast<int>(std::log2(std::max(width, height))));
    for (int level = 0; level < mipmaps.level_count; ++level, expected = plain_half(expected)) {
      EXPECT_TRUE(
          std::ranges::equal(mipmaps.texels.subspan(mipmaps.starts[level], expected.pixels.size()), expected.pixels))
          << width << " x " << height << " at " << level;
    }
  }
}

TEST(Mipmap, SkippingLevelsLeavesTheOthersAsTheyWere) {
  for (const auto& [width, height] : sizes) {
    const Image image = noise(width, height);
    const Mipmaps whole = mipmaps_of(image, 0, true);
    for (int skipped = 0; skipped < whole.level_count; ++skipped) {
      const Mipmaps made = mipmaps_of(image, skipped, true), cut = whole.without_finest(skipped);
      EXPECT_EQ(std::tie(made.width, made.height, made.level_count, made.starts),
                std::tie(cut.width, cut.height, cut.level_count, cut.starts));
      EXPECT_TRUE(std::ranges::equal(made.texels, cut.texels)) << width << " x " << height << " without " << skipped;
      EXPECT_EQ(made.storage->size(), made.texels.size());
    }
  }
}

TEST(Mipmap, ColourIsAveragedInLinearLightHoweverCloseItIs) {
  const auto light = [](double level) {
    return level < 10.3 ? level / 255 / 12.92 : std::pow((level / 255 + 0.055) / 1.055, 2.4);
  };
  for (int dark = 0; dark < 256; dark += 5) {
    for (int bright = dark; bright < 256; bright += 1 + (bright - dark) / 16) {
      Image stripes(16, 2);
      for (size_t i = 0; i < 32; ++i) stripes.pixels[i] = {0, static_cast<uint8_t>(i % 2 == 0 ? dark : bright), 0, 255};
      const double got = mipmaps_of(stripes, 1, true).texels[0].g, mean = (light(dark) + light(bright)) / 2;
      ASSERT_TRUE(light(got - 1.1) < mean && mean < light(got + 1.1)) << dark << " and " << bright << " gave " << got;
    }
  }
}

TEST(Texture, OneFaintPixelIsAlphaAtAnyLevel) {
  Image image(203, 150);
  std::ranges::fill(image.pixels, Pixel{9, 9, 9, 255});
  EXPECT_FALSE(decode_at(encode_png(image), TextureUse::color, 3).has_alpha);
  for (const int x : {0, 101, 202}) {
    image.row(74)[x].a = 254;
    EXPECT_TRUE(decode_at(encode_png(image), TextureUse::color, 3).has_alpha) << x;
    image.row(74)[x].a = 255;
  }
}

TEST(Texture, AJpegShrinksToTheSameRamp) {
  Image image(256, 192);
  for (int i = 0; i < 256 * 192; ++i)
    image.pixels[i] = {static_cast<uint8_t>(i % 256), static_cast<uint8_t>(i / 256), 90, 255};
  for (const TextureUse use : {TextureUse::color, TextureUse::data}) {
    for (int level = 0; level < 6; ++level) {
      const Mipmaps made = decode_at(encode_jpeg(image, 95), use, level).mipmaps;
      ASSERT_EQ(std::pair(made.width, made.height), std::pair(256 >> level, 192 >> level));
      const Pixel texel = made.texels[made.height / 2 * made.width + made.width / 4 * 3];
      EXPECT_NEAR(texel.r, 191.5 + (1 << level) / 2., 2.5) << level;
      EXPECT_NEAR(texel.g, 95.5 + (1 << level) / 2., 2.5) << level;
    }
  }
}

}  // namespace
}  // namespace farframe
