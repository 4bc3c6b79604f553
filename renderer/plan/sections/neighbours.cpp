#include "renderer/plan/sections/neighbours.h"

#include <algorithm>
#include <numeric>

namespace farframe {
namespace {

std::vector<uint32_t> ordered_by(size_t count, const auto& key) {
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

// Those whose rectangles meet. A heap of parts gets only some of them, which keeps the work linear.
std::vector<std::vector<uint32_t>> find_neighbours(std::span<const Patch> patches) {
  constexpr size_t most_tries_each = 256;
  const std::vector<uint32_t> order = ordered_by(patches.size(), [&](uint32_t i) { return patches[i].low.x; });
  std::vector<std::vector<uint32_t>> neighbours(patches.size());
  size_t tries = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    const Patch& one = patches[order[i]];
    tries += most_tries_each;
    for (size_t k = i + 1; k < order.size() && tries > 0 && patches[order[k]].low.x <= one.high.x; ++k, --tries) {
      const Patch& other = patches[order[k]];
      if (other.low.y > one.high.y || other.high.y < one.low.y) continue;
      neighbours[order[i]].push_back(order[k]);
      neighbours[order[k]].push_back(order[i]);
    }
  }
  return neighbours;
}

}  // namespace

std::vector<Standing> stand_apart(std::span<const Patch> patches) {
  constexpr int deepest = 7;
  const auto neighbours = find_neighbours(patches);
  const std::vector<uint32_t> growing = ordered_by(patches.size(), [&](uint32_t i) {
    const glm::dvec2 size = patches[i].high - patches[i].low;
    return patches[i].is_overlay ? 0 : size.x * size.y;
  });
  std::vector<Standing> standings(patches.size(), {hatch_styles, -1});
  for (const uint32_t i : growing) {
    int above = -1;
    for (const uint32_t other : neighbours[i]) above = std::max(above, standings[other].depth);
    standings[i].depth = patches[i].is_overlay ? 0 : std::min(above + 1, deepest);
  }
  // The large go first, as a housing has more neighbours than there are styles.
  for (auto i = growing.rbegin(); i != growing.rend(); ++i) {
    std::array<int, hatch_styles + 1> takers{};
    for (const uint32_t other : neighbours[*i]) ++takers[standings[other].style];
    uint32_t best = patches[*i].number % hatch_styles;
    for (uint32_t step = 1, first = best; step < hatch_styles; ++step) {
      if (const uint32_t style = (first + step) % hatch_styles; takers[style] < takers[best]) best = style;
    }
    standings[*i].style = best;
  }
  return standings;
}

}  // namespace farframe
