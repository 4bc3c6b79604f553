#pragma once

#include <array>
#include <span>

#include "renderer/scene/vectors.h"

namespace farframe::dcc {

// The two keys around a moment, which are one and the same outside the keys' range.
struct KeyInterval {
  size_t before = 0, after = 0;
  double progress = 0;  // From 0 to 1.
};

// There must be a key.
KeyInterval find_keys(std::span<const double> times, double time);

// The value at `time` of the cubic Bézier curve with these control points, each a time and a value.
double bezier_value(const std::array<glm::dvec2, 4>& controls, double time);

}  // namespace farframe::dcc
