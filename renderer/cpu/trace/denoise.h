#pragma once

#include "renderer/cpu/find/finder.h"
#include "renderer/cpu/gather/points.h"

// Each pixel of a 4 x 4 tile casts a different share of one even spread of rays. Averaging a tile's worth of neighbours
// on the same surface then gives the whole spread, without noise (Keller and Heidrich, "Interleaved Sampling", 2001).
// The nearest point in each pixel is its guide. A neighbour counts if its guide faces the same way and lies within two
// pixels of the point's plane. Only traced light is averaged, before shading, so textures stay sharp.
namespace farframe {

constexpr int denoise_patterns = 16;

// A filter is five taps across. Half weights at the ends take each of the tile's patterns equally.
constexpr int denoise_reach = 2, denoise_taps = 2 * denoise_reach + 1;
constexpr float denoise_tap_weights[denoise_taps] = {0.5f, 1, 1, 1, 0.5f};

// A pixel's place in its tile and, in the next two bits, its tile's place among four.
inline uint8_t denoise_pattern(int x, int y) {
  // Bayer's order, so that any patch of the tile is itself well spread.
  constexpr uint8_t order[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
  return order[y & 3][x & 3] | (x & 4) << 2 | (y & 4) << 3;
}

// The points of one list that the camera sees, while their light is traced. `shaded` holds their lobes.
struct TracedList {
  struct Pixel {
    uint16_t x, row;  // Within the band.
  };

  PointList* list;
  std::vector<int> attributes;
  Buffer<Pixel> pixels;
  Buffer<uint8_t> patterns;
  // By attribute: the points whose neighbours disagree, and their smoothed values.
  std::array<Buffer<uint32_t>, attribute_count> noisy;
  std::array<Buffer<glm::vec4>, attribute_count> smoothed;
  // By attribute: the luminance of each noisy point's error after the first pass, and its w before it.
  std::array<Buffer<glm::vec2>, attribute_count> remarks;
};

struct TracedBand {
  Rows rows;
  std::vector<TracedList> lists;
  int left = 0, right = 0;  // Its points' columns.
};

// Smooths the noisy points of a strip's bands.
void denoise(const Frame& frame, std::span<TracedBand> bands);

}  // namespace farframe
