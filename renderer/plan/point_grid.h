#pragma once

#include <bit>

#include "renderer/plan/draw_list.h"

namespace farframe {

// A part of the picture's plane, in pixels.
struct Rectangle {
  float area() const { return std::max(0.f, high.x - low.x) * std::max(0.f, high.y - low.y); }

  glm::vec2 low, high;
};

// Square cells over a part of the picture, each with the nearest of the points whose centres fall in it. Of equals it
// is the first, whichever thread comes to it.
class PointGrid {
 public:
  // Cells are laid out from the picture's corner.
  PointGrid(const Drawable& drawable, const View& view, const Strokes& points, const Rectangle& part, float cell_size);

  bool holds_point(size_t cell) const { return keys_[cell] != no_point; }
  // Its number among the strokes.
  uint32_t point_in(size_t cell) const { return static_cast<uint32_t>(keys_[cell]); }
  // Along the view axis. Infinite if the cell is empty.
  float distance_in(size_t cell) const {
    return std::bit_cast<float>(static_cast<uint32_t>(keys_[cell] >> 32)) + near_;
  }

  glm::ivec2 first, size;  // In cells. They are numbered row by row.

 private:
  // The distance from the near plane, whose bits sort as it does, above the number.
  static constexpr uint64_t no_point = uint64_t{std::bit_cast<uint32_t>(INFINITY)} << 32;

  Buffer<uint64_t> keys_;
  float near_;
};

}  // namespace farframe
