#include <cstdio>
#include <random>

#include <gtest/gtest.h>
#include <jpeglib.h>

#include "base/error.h"
#include "renderer/image/decode.h"

namespace farframe {
namespace {

struct Recipe {
  int width, height, quality;
  J_COLOR_SPACE colors = JCS_RGB;
  int luma_across = 2, luma_down = 2;
  unsigned restart_interval = 0;
};

enum class Scans { one, usual, one_for_each_component };

// Smooth at the left and noisy at the right, for both long runs of empty blocks and blocks that are full.
std::string jpeg_of(const Recipe& recipe, Scans scans) {
  jpeg_compress_struct state{};
  jpeg_error_mgr errors{};
  state.err = jpeg_std_error(&errors);
  jpeg_create_compress(&state);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&state, &bytes, &size);
  state.image_width = recipe.width;
  state.image_height = recipe.height;
  state.in_color_space = recipe.colors;
  state.input_components = recipe.colors == JCS_GRAYSCALE ? 1 : recipe.colors == JCS_CMYK ? 4 : 3;
  jpeg_set_defaults(&state);
  jpeg_set_quality(&state, recipe.quality, TRUE);
  state.comp_info[0].h_samp_factor = recipe.luma_across;
  state.comp_info[0].v_samp_factor = recipe.luma_down;
  state.restart_interval = recipe.restart_interval;
  std::vector<jpeg_scan_info> script;
  if (scans == Scans::usual) jpeg_simple_progression(&state);
  for (int i = 0; scans == Scans::one_for_each_component && i < state.num_components; ++i) {
    script.insert(script.end(), {{1, {i}, 0, 0, 0, 2},
                                 {1, {i}, 1, 9, 0, 1},
                                 {1, {i}, 0, 0, 2, 1},
                                 {1, {i}, 10, 63, 0, 1},
                                 {1, {i}, 1, 4, 1, 0},
                                 {1, {i}, 5, 63, 1, 0},
                                 {1, {i}, 0, 0, 1, 0}});
    state.scan_info = script.data();
    state.num_scans = static_cast<int>(script.size());
  }
  jpeg_start_compress(&state, TRUE);
  std::mt19937 random(recipe.width);
  std::vector<JSAMPLE> row(static_cast<size_t>(recipe.width) * state.input_components);
  for (int y = 0; y < recipe.height; ++y) {
    for (size_t i = 0; i < row.size(); ++i) row[i] = y / 2 + random() % (1 + (255 >> (9 - 10 * i / row.size())));
    JSAMPROW start = row.data();
    jpeg_write_scanlines(&state, &start, 1);
  }
  jpeg_finish_compress(&state);
  jpeg_destroy_compress(&state);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
  return {reinterpret_cast<char*>(bytes), size};
}

std::vector<Pixel> pixels_of(std::string_view file, int halvings) {
  const ImageHeader header = shrunk(require_image_header(file), halvings);
  std::vector<Pixel> pixels;
  decode_rows(file, header, true, [&](const Pixel* row) { pixels.insert(pixels.end(), row, row + header.width); });
  EXPECT_EQ(std::ssize(pixels), header.width * header.height);
  return pixels;
}

// Both hold the same coefficients, and libjpeg alone reads the sequential one.
TEST(ProgressiveJpeg, GivesThePixelsOfTheSequentialFile) {
  for (const Recipe& recipe : {Recipe{1, 1, 75},
                               {531, 403, 90},
                               {300, 500, 100, JCS_RGB, 1, 1},
                               {203, 77, 30, JCS_RGB, 2, 1, 7},
                               {90, 131, 95, JCS_RGB, 1, 2, 1},
                               {515, 511, 85, JCS_GRAYSCALE},
                               {40, 33, 85, JCS_CMYK, 1, 1}}) {
    const std::string sequential = jpeg_of(recipe, Scans::one);
    for (const Scans scans : {Scans::usual, Scans::one_for_each_component}) {
      const std::string progressive = jpeg_of(recipe, scans);
      // At an eighth, libjpeg takes detail from colour that has half the resolution, which we pass over.
      const bool is_subsampled = recipe.colors == JCS_RGB && recipe.luma_across + recipe.luma_down == 4;
      for (int halvings = 0; halvings < (is_subsampled ? 3 : 4); ++halvings)
        EXPECT_TRUE(pixels_of(progressive, halvings) == pixels_of(sequential, halvings))
            << recipe.width << " at " << halvings;
    }
  }
}

TEST(ProgressiveJpeg, EveryCutIsRefused) {
  const std::string file = jpeg_of({24, 20, 80}, Scans::usual);
  for (size_t size = 0; size < file.size(); ++size) {
    const std::vector<char> cut(file.data(), file.data() + size);
    EXPECT_THROW(decode_image({cut.data(), size}), Error) << size;
  }
}

TEST(ProgressiveJpeg, ADamagedByteGivesEveryRowOrARefusal) {
  const std::string file = jpeg_of({40, 24, 90, JCS_RGB, 2, 2, 3}, Scans::usual);
  // The damage starts after the size, which could otherwise grow huge.
  std::mt19937 random(1);
  int refusals = 0;
  for (size_t at = file.find("\xFF\xC2") + 9; at < file.size(); ++at) {
    std::vector<char> damaged(file.begin(), file.end());
    damaged[at] = static_cast<char>(random());
    try {
      pixels_of({damaged.data(), damaged.size()}, 0);
    } catch (const Error&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_LT(refusals, file.size() / 2);
}

}  // namespace
}  // namespace farframe
