#pragma once

#include "renderer/cpu/gather/points.h"

// Each pixel of a 4 x 4 tile casts a different share of one even spread of rays. Averaging a tile's worth of neighbours
// on the same surface then gives the whole spread, without noise (Keller and Heidrich, "Interleaved Sampling", 2001).
// The nearest point in each pixel is its guide. A neighbour counts if its guide faces the same way and lies within two
// pixels of the point's plane. Only traced light is averaged, before shading, so textures stay sharp.
namespace farframe {

constexpr int denoise_patterns = 16;
// Smoother surfaces than this keep their reflections and refractions as traced.
constexpr float rough_enough_to_blur = 0.12f;

uint32_t denoise_pattern(const View& view, const glm::vec3& position);

struct TracedList {
  PointList* list;
  const glm::vec4* lobes;  // Each point's shading normal and roughness.
};

// Smooths the traced attributes of the points that the camera sees in these rows.
void denoise(const Frame& frame, Rows rows, std::span<const TracedList> lists);

}  // namespace farframe
