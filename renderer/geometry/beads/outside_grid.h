#pragma once

#include <cstdint>
#include <vector>

#include "base/simd/lanes.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// Tells the skin of a print from its infill. Beads fill the cells of a coarse grid, and what can be reached from around
// the grid through empty cells is the outside.
class OutsideGrid {
 public:
  OutsideGrid(const Box<float>& bounds, float cell_size);

  float cell_size() const { return cell_size_; }

  // Fills the cells along a line within the bounds, and those down to `depth` below it. Any thread may.
  void fill(const glm::vec3& from, const glm::vec3& to, float depth);
  // Once all are filled. A cell is near the outside if it is within `reach` cells of it along every axis.
  void flood(int reach);

  bool is_outside(const glm::vec3& point) const { return is_set(outside_, point); }
  bool is_near_outside(const glm::vec3& point) const { return is_set(near_, point); }

 private:
  using Bits = std::vector<uint64_t>;  // Rows along X, of `words_` each.

  Lanes place_of(const glm::vec3& point) const { return (to_lanes(point) - corner_) * per_cell_; }
  IntLanes cell_at(Lanes place) const {
    return __builtin_convertvector(min_lanes(max_lanes(place, Lanes{}), last_), IntLanes);
  }
  size_t word_of(IntLanes cell) const {
    return static_cast<size_t>(cell[2] * size_.y + cell[1]) * words_ + (cell[0] >> 6);
  }
  [[gnu::always_inline]] bool is_set(const Bits& bits, const glm::vec3& point) const {
    const IntLanes cell = cell_at(place_of(point));
    return (bits[word_of(cell)] >> (cell[0] & 63) & 1) != 0;
  }
  bool spread_into(size_t row, size_t from);
  void widen(Bits& bits) const;

  float cell_size_, per_cell_;
  glm::ivec3 size_;  // With an empty cell at each end.
  Lanes corner_, last_;
  size_t words_;
  Bits filled_, outside_, near_;
};

}  // namespace farframe
