#pragma once

#include <array>
#include <optional>

#include "renderer/geometry/cutting/monotone.h"

namespace farframe {

// A piece of an outline. The outlines of each layer are wound around a place some number of times.
struct Segment {
  glm::dvec2 from, to;
  uint32_t layer = 0;
};

// A place is filled if it is inside each of the first `layers` layers, and outside the layer of holes.
struct FillRule {
  static constexpr uint32_t holes = 3;
  using Windings = std::array<int, holes + 1>;

  bool fills(const Windings& windings) const {
    const int bits = is_even_odd ? 1 : ~0;
    for (uint32_t layer = 0; layer < layers; ++layer) {
      if ((windings[layer] & bits) == 0) return false;
    }
    return (windings[holes] & bits) == 0;
  }

  uint32_t layers = 1;
  bool is_even_odd = false;  // Inside is where the winding number is odd. Otherwise it is wherever that is not zero.
};

struct Filling {
  double area() const;

  std::vector<glm::dvec2> points;
  std::vector<uint32_t> sources;  // The segment that each point lies on.
  Buffer<uint32_t> triangles;     // Counter-clockwise. No corner of one lies along a side of another.
  Buffer<uint32_t> outline;       // Pairs of points, for the edges of what is filled that are not level.
};

// Fills outlines that may cross, touch and overlap, with their segments in any order. A place's winding numbers count
// the segments straight to its left, so those that lie to the left of nothing that can be filled may be left out.
// Each of its steps, of a few nanoseconds, is taken off `steps_left`, and it gives nothing if those run out.
std::optional<Filling> fill_outlines(std::span<const Segment> segments, const FillRule& rule, int64_t& steps_left);

}  // namespace farframe
