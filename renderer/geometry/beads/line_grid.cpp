#include "renderer/geometry/beads/line_grid.h"

#include <algorithm>
#include <bit>

namespace farframe {

void LineGrid::reset(const Box<float>& bounds, float cell_size, float margin) {
  margin_ = margin;
  cell_size_ = cell_size;
  per_cell_ = 1 / cell_size;
  corner_ = bounds.min;
  size_ = glm::ivec2(bounds.size() * per_cell_) + 1;
  firsts_.assign(static_cast<size_t>(size_.x) * size_.y, -1);
  blocks_.clear();
}

// Those of the box around two points.
template <class Visit>
[[gnu::always_inline]] inline void LineGrid::for_each_cell(const glm::vec2& a, const glm::vec2& b,
                                                           const Visit& visit) const {
  const Lanes ends{a.x, a.y, b.x, b.y}, swapped{b.x, b.y, a.x, a.y};
  const auto cells_at = [&](Lanes places) {
    const Lanes last{static_cast<float>(size_.x - 1), static_cast<float>(size_.y - 1)};
    const Lanes cells = (places - Lanes{corner_.x, corner_.y}) * per_cell_;
    return __builtin_convertvector(min_lanes(max_lanes(cells, Lanes{}), last), IntLanes);
  };
  const IntLanes low = cells_at(min_lanes(ends, swapped)), high = cells_at(max_lanes(ends, swapped));
  for (int y = low[1]; y <= high[1]; ++y) {
    for (int x = low[0]; x <= high[0]; ++x) visit(static_cast<size_t>(y) * size_.x + x);
  }
}

void LineGrid::add(const glm::vec3& from, const glm::vec3& to) {
  const glm::vec2 way = to - from;
  const float longest = std::max({std::abs(way.x), std::abs(way.y), 1e-6f});
  const glm::vec2 margin = way * (margin_ / longest);
  const auto add_to = [&](size_t cell) {
    int& first = firsts_[cell];
    if (first < 0 || blocks_[first].count == 4) {
      blocks_.emplace_back().next = first;
      first = static_cast<int>(blocks_.size()) - 1;
    }
    Block& block = blocks_[first];
    const int lane = block.count++;
    block.x[lane] = from.x - margin.x;
    block.y[lane] = from.y - margin.y;
    block.way_x[lane] = way.x + 2 * margin.x;
    block.way_y[lane] = way.y + 2 * margin.y;
    block.height[lane] = (from.z + to.z) / 2;
  };
  const int pieces = static_cast<int>(longest * per_cell_) + 1;
  const glm::vec2 step = pieces == 1 ? way : way / static_cast<float>(pieces);
  glm::vec2 start = from;
  for (int i = 0; i < pieces; ++i, start += step) for_each_cell(start, start + step, add_to);
}

std::optional<LineGrid::Crossing> LineGrid::first_crossing(const glm::vec2& origin, const glm::vec2& direction,
                                                           float least, float most) const {
  // No print lays more in a cell, so this only bounds the time that a scribble takes.
  constexpr int most_blocks_in_cell = 64;
  // The nearest so far in each lane.
  Lanes distances = Lanes{} + most;
  IntLanes found = IntLanes{} - 1;
  const auto search = [&](size_t cell) {
    for (int i = firsts_[cell], left = most_blocks_in_cell; i >= 0 && left > 0; i = blocks_[i].next, --left) {
      const Block& lines = blocks_[i];
      const Lanes x = lines.x - origin.x, y = lines.y - origin.y;
      const Lanes sine = direction.x * lines.way_y - direction.y * lines.way_x,
                  share = x * direction.y - y * direction.x;
      // For a line that is parallel or absent it is infinite or NaN, and so fails a test.
      const Lanes distance = (x * lines.way_y - y * lines.way_x) / sine;
      const IntLanes is_nearer = (share * (sine - share) >= 0) & (distance >= least) & (distance < distances);
      distances = is_nearer ? distance : distances;
      found = is_nearer ? IntLanes{} + i : found;
    }
  };
  for (int piece = 0; least + static_cast<float>(piece) * cell_size_ < most; ++piece) {
    const float start = least + static_cast<float>(piece) * cell_size_;
    for_each_cell(origin + direction * start, origin + direction * std::min(most, start + cell_size_), search);
    most = std::min(std::min(distances[0], distances[1]), std::min(distances[2], distances[3]));
  }
  const unsigned nearest = collect((distances == most) & (found >= 0));
  if (nearest == 0) return std::nullopt;
  const int lane = std::countr_zero(nearest);
  const Block& lines = blocks_[found[lane]];
  const glm::vec2 way(lines.way_x[lane], lines.way_y[lane]);
  return Crossing{most, lines.height[lane], dot(direction, way) * dot(direction, way) < 0.3f * dot(way, way)};
}

}  // namespace farframe
