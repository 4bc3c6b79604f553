#include "renderer/geometry/beads/outside_grid.h"

#include <atomic>
#include <deque>

#include "base/parallel.h"

namespace farframe {
namespace {

// Spreads the set bits along the runs of `open` bits that they lie in, doubling the stride at each step.
uint64_t spread(uint64_t bits, uint64_t open) {
  uint64_t upward = open, downward = open;
  for (int stride = 1; stride < 64; stride *= 2) {
    bits |= (bits << stride & upward) | (bits >> stride & downward);
    upward &= upward << stride;
    downward &= downward >> stride;
  }
  return bits;
}

}  // namespace

OutsideGrid::OutsideGrid(const Box<float>& bounds, float cell_size)
    : cell_size_(cell_size),
      per_cell_(1 / cell_size),
      size_(glm::ivec3(bounds.size() * per_cell_ + 1.5f) + 2),
      corner_(Lanes{bounds.min.x, bounds.min.y, bounds.min.z} - 1.25f * cell_size),
      last_(__builtin_convertvector(IntLanes{size_.x, size_.y, size_.z, 1} - 1, Lanes)),
      words_(divide_up(size_.x, 64)),
      filled_(words_ * size_.y * size_.z) {}

void OutsideGrid::fill(const glm::vec3& from, const glm::vec3& to, float depth) {
  // With steps of half a cell, parallel lines that lie as close as in a solid layer leave no cell out.
  const glm::vec3 way = to - from;
  const int steps = static_cast<int>(2 * std::max(std::abs(way.x), std::abs(way.y)) * per_cell_) + 1;
  const Lanes start = place_of(from), step = to_lanes(way) * (per_cell_ / static_cast<float>(steps));
  const size_t plane = words_ * size_.y;
  const int lowest = cell_at(place_of({0, 0, std::min(from.z, to.z) - 0.9f * depth}))[2];
  for (int i = 0; i <= steps; ++i) {
    const IntLanes cell = cell_at(start + step * static_cast<float>(i));
    const uint64_t bit = uint64_t{1} << (cell[0] & 63);
    size_t index = word_of(cell);
    for (int z = cell[2]; z >= lowest; --z, index -= plane) {
      const std::atomic_ref word(filled_[index]);
      if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
    }
  }
}

// Returns whether the row gained anything.
bool OutsideGrid::spread_into(size_t row, size_t from) {
  uint64_t* bits = &outside_[row * words_];
  const uint64_t *filled = &filled_[row * words_], *source = &outside_[from * words_];
  uint64_t gained = 0;
  for (size_t i = 0; i < words_; ++i) gained |= source[i] & ~filled[i] & ~bits[i];
  if (gained == 0) return false;
  const auto add = [&](size_t i, uint64_t seeds) {
    if ((seeds & ~filled[i] & ~bits[i]) != 0) bits[i] |= spread(seeds & ~filled[i], ~filled[i]);
  };
  for (size_t i = 0; i < words_; ++i) add(i, source[i] | (i > 0 ? bits[i - 1] >> 63 : 0));
  for (size_t i = words_ - 1; i > 0; --i) add(i - 1, bits[i] << 63);
  return true;
}

// By one cell along each axis. A row's neighbour across the grid's edge is as empty as the true one.
void OutsideGrid::widen(Bits& bits) const {
  const size_t count = bits.size();
  Bits wider(count);
  for (size_t i = 0; i < count; ++i)
    wider[i] = bits[i] | bits[i] << 1 | bits[i] >> 1 | (i > 0 ? bits[i - 1] >> 63 : 0) |
               (i + 1 < count ? bits[i + 1] << 63 : 0);
  for (const size_t stride : {words_, words_ * size_.y}) {
    bits.swap(wider);
    for (size_t i = 0; i < count; ++i)
      wider[i] = bits[i] | (i >= stride ? bits[i - stride] : 0) | (i + stride < count ? bits[i + stride] : 0);
  }
  bits.swap(wider);
}

void OutsideGrid::flood(int reach) {
  const size_t columns = size_.y, rows = columns * size_.z;
  outside_.assign(filled_.size(), 0);
  std::fill_n(outside_.begin(), words_, ~uint64_t{0});
  std::vector<bool> is_waiting(rows);
  for (std::deque<size_t> waiting{0}; !waiting.empty(); waiting.pop_front()) {
    const size_t from = waiting.front();
    is_waiting[from] = false;
    // Before the first row, the number wraps around.
    for (const size_t row : {from - 1, from + 1, from - columns, from + columns}) {
      if (row >= rows || !spread_into(row, from) || is_waiting[row]) continue;
      is_waiting[row] = true;
      waiting.push_back(row);
    }
  }
  filled_ = Bits();
  near_ = outside_;
  for (int i = 0; i < reach; ++i) widen(near_);
}

}  // namespace farframe
