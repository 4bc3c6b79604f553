#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "renderer/scene/vectors.h"

namespace farframe {

// The colour of a pixel of whose four samples a line covers those in `mask`. Colours are linear and premultiplied.
//
// In linear light, a black line that falls between two white pixels makes both pale grey, 188 of 255, and where it
// falls on one it is black. So it would look dashed. In each channel where the line is the darker, the mean is
// therefore of square roots, which are close to what is seen. A light line already keeps its strength.
inline glm::vec4 blend_line_samples(const std::array<glm::vec4, 4>& colors, unsigned mask) {
  glm::vec4 line(0), rest(0);
  for (size_t i = 0; i < colors.size(); ++i) ((mask >> i & 1) != 0 ? line : rest) += colors[i] * 0.25f;
  glm::vec4 mean = line + rest;
  // Where the background is clear, whoever shows the picture does the blending.
  if (mean.a < 0.999f) return mean;
  const float share = static_cast<float>(std::popcount(mask)) / 4;
  for (int channel = 0; channel < 3; ++channel) {
    const float root = std::sqrt(line[channel] * share) + std::sqrt(rest[channel] * (1 - share));
    if (line[channel] * (1 - share) < rest[channel] * share) mean[channel] = root * root;
  }
  return mean;
}

}  // namespace farframe
