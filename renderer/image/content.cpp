#include "renderer/image/content.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "renderer/scene/vectors.h"

namespace farframe {
namespace {

constexpr size_t sample_size = 4096;

// In order, out of 2^32. Steps of an irrational fraction of the image spread evenly, and fall in step with no pattern.
const std::array<uint32_t, sample_size>& sample_places() {
  static const auto places = [] {
    constexpr uint32_t golden_step = 0x9e3779b9;
    std::array<uint32_t, sample_size> made{};
    for (uint32_t i = 0; i < sample_size; ++i) made[i] = i * golden_step;
    std::ranges::sort(made);
    return made;
  }();
  return places;
}

}  // namespace

void PixelSample::add(const Pixel* row) {
  const auto& places = sample_places();
  for (size_t i = pixels_.size(); i < std::min(size_, sample_size); ++i) {
    const size_t x = (size_ <= sample_size ? i : places[i] * size_ >> 32) - passed_;
    if (x >= width_) break;
    pixels_.push_back(row[x]);
  }
  passed_ += width_;
}

Relief relief_in(const PixelSample& sample) {
  int all = 0, colored = 0, upright = 0;
  glm::vec3 sum(0);
  for (const Pixel& pixel : sample.pixels()) {
    ++all;
    // The unused parts of an atlas are black, white or grey in either kind.
    if (std::max({pixel.r, pixel.g, pixel.b}) - std::min({pixel.r, pixel.g, pixel.b}) < 16) continue;
    const glm::vec3 normal = glm::vec3(pixel.r, pixel.g, pixel.b) / 127.5f - 1.f;
    ++colored;
    // Some makers leave blue at its highest, so the length may pass 1.
    upright += normal.z > 0 && length(normal) > 0.7f;
    sum += normal;
  }
  if (colored == 0) return Relief::heights;
  const glm::vec3 mean = sum / static_cast<float>(colored);
  const bool are_normals = colored > all / 50 && upright > 0.9 * colored && length(glm::vec2(mean)) < 0.6f * mean.z;
  return are_normals ? Relief::normals : Relief::unknown;
}

AlphaContent alpha_content_of(const PixelSample& sample) {
  constexpr int near_end = 16;
  int all = 0, solid = 0, clear = 0, blank = 0;
  glm::ivec4 lowest(255), highest(0);
  for (const Pixel& pixel : sample.pixels()) {
    ++all;
    solid += pixel.a > 255 - near_end;
    if (pixel.a < near_end) {
      ++clear;
      blank +=
          std::max({pixel.r, pixel.g, pixel.b}) < near_end || std::min({pixel.r, pixel.g, pixel.b}) > 255 - near_end;
    }
    const glm::ivec4 value(pixel.r, pixel.g, pixel.b, pixel.a);
    lowest = min(lowest, value);
    highest = max(highest, value);
  }
  const glm::ivec4 range = highest - lowest;
  if (clear > all / 50 && blank > 0.8 * clear) return AlphaContent::cut_out;
  if (highest.a < near_end) return AlphaContent::data;
  // Glass has an even alpha, and smoke or a shadow has an even colour.
  const bool both_vary = range.a > 2 * near_end && std::max({range.r, range.g, range.b}) > 4 * near_end;
  // Hair and wire are seldom solid either, but they are mostly clear.
  return both_vary && solid < all / 100 && clear < all / 4 ? AlphaContent::data : AlphaContent::unknown;
}

bool is_pixel_art(const Image& image) {
  constexpr int hard_step = 40;
  constexpr size_t most_colors = 128;
  std::set<uint32_t> colors;
  size_t steps = 0, hard_steps = 0;
  const auto compare = [&](Pixel a, Pixel b) {
    steps += a != b;
    hard_steps +=
        std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)}) > hard_step;
  };
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      colors.insert(std::bit_cast<uint32_t>(image.row(y)[x]));
      if (x > 0) compare(image.row(y)[x], image.row(y)[x - 1]);
      if (y > 0) compare(image.row(y)[x], image.row(y - 1)[x]);
    }
  }
  // A single row or column of a few colours may be the stops of a gradient.
  return std::min(image.width, image.height) > 1 && colors.size() <= most_colors && hard_steps > steps / 8;
}

}  // namespace farframe
