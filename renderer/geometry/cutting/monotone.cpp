#include "renderer/geometry/cutting/monotone.h"

namespace farframe {
namespace {

// The sign of `turn` at a convex corner of each chain.
constexpr int left_side = -1, right_side = 1;

struct Triangulator {
  void add(uint32_t a, uint32_t b, uint32_t c) const {
    const double area = turn(points[a], points[b], points[c]);
    if (area != 0) triangles.insert(triangles.end(), {a, area > 0 ? b : c, area > 0 ? c : b});
  }

  bool is_convex(uint32_t a, uint32_t b, uint32_t c, int side) const {
    return side * turn(points[a], points[b], points[c]) > 0;
  }

  // Cuts off every other corner of a chain, where it is convex and the other chain is not in the way.
  void thin(std::vector<uint32_t>& own, std::span<const uint32_t> other, int side) const {
    size_t kept = 1, across = 0;
    for (size_t i = 1; i < own.size(); own[kept++] = own[i++]) {
      if (i + 1 == own.size()) continue;
      const uint32_t before = own[kept - 1], after = own[i + 1];
      while (across < other.size() && !is_below(points[before], points[other[across]])) ++across;
      bool is_ear = is_convex(before, own[i], after, side);
      for (size_t k = across; is_ear && k < other.size() && is_below(points[other[k]], points[after]); ++k)
        is_ear = is_convex(before, after, other[k], side);
      if (is_ear) add(before, own[i++], after);
    }
    own.resize(kept);
  }

  // Garey, Johnson, Preparata and Tarjan, "Triangulating a Simple Polygon", 1978. The corners that wait form a concave
  // chain on one side, all of which a corner on the other side can see.
  void zip(std::span<const uint32_t> left, std::span<const uint32_t> right) const {
    std::vector<uint32_t> waiting{left[0]};
    int waiting_side = left_side;
    const auto take = [&](uint32_t corner, int side) {
      if (std::exchange(waiting_side, side) != side) {
        for (size_t i = 1; i < waiting.size(); ++i) add(waiting[i - 1], waiting[i], corner);
        waiting.erase(waiting.begin(), waiting.end() - 1);
      }
      for (; waiting.size() > 1 && is_convex(waiting.end()[-2], waiting.back(), corner, side); waiting.pop_back())
        add(waiting.end()[-2], waiting.back(), corner);
      waiting.push_back(corner);
    };
    for (size_t l = 1, r = 1; l + 1 < left.size() || r + 1 < right.size();) {
      const bool is_left =
          r + 1 == right.size() || (l + 1 < left.size() && is_below(points[left[l]], points[right[r]]));
      is_left ? take(left[l++], left_side) : take(right[r++], right_side);
    }
    take(left.back(), -waiting_side);
  }

  std::span<const glm::dvec2> points;
  Buffer<uint32_t>& triangles;
};

}  // namespace

// Zipping alone would fill a disc with slivers that each span it, which are slow to draw and to trace. Thinning first
// leaves a few large triangles in the middle and small ones at the rim.
void triangulate_monotone(std::span<const glm::dvec2> points, std::vector<uint32_t>& left, std::vector<uint32_t>& right,
                          Buffer<uint32_t>& triangles) {
  const Triangulator triangulator{points, triangles};
  for (size_t before = SIZE_MAX; left.size() + right.size() < before - before / 8;) {
    before = left.size() + right.size();
    triangulator.thin(left, right, left_side);
    triangulator.thin(right, left, right_side);
  }
  triangulator.zip(left, right);
}

}  // namespace farframe
