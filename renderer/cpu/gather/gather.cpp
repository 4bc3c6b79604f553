#include "renderer/cpu/gather/gather.h"

#include "renderer/cpu/gather/fragment_merger.h"

namespace farframe {
namespace {

// This and gather_blocks skip the smooth tiles, which are listed in the order that the loops meet them.
void gather_pixels(const DrawableTable& table, const Band& band, GatheredBand& out) {
  const CoverageTable& coverages = CoverageTable::for_samples();
  const uint32_t width = table.frame().list.view.width;
  FragmentMerger merger(table, out.points, out.solids);
  FragmentMerger::Counts counts;
  auto first_tile = out.tiles.cbegin();
  for (int row = 0; row < band.rows; ++row) {
    const uint32_t* ids = &band.ids[row * band.stride];
    const auto y = static_cast<float>(band.top + row);
    auto tile = first_tile;
    for (int x = band.left;; x = (tile++->column + 1) * SmoothTile::side) {
      const bool is_last = tile == out.tiles.cend() || tile->row != row / SmoothTile::side;
      for (const int end = is_last ? band.right : tile->column * SmoothTile::side; x < end; ++x) {
        const uint32_t* samples = ids + size_t{4} * x;
        if ((load<uint64_t>(samples) | load<uint64_t>(samples + 2)) != 0)
          merger.add(counts, coverages.of(load<IntLanes>(samples)), samples, row * width + x, static_cast<float>(x), y);
      }
      if (is_last) break;
    }
    if ((row + 1) % SmoothTile::side == 0) first_tile = tile;
  }
  merger.flush(counts);
}

void gather_blocks(const DrawableTable& table, const Band& band, GatheredBand& out) {
  const CoverageTable& coverages = CoverageTable::for_blocks();
  const uint32_t width = table.frame().list.view.width;
  FragmentMerger merger(table, out.points, out.solids);
  FragmentMerger::Counts counts;
  const bool any_textured = std::ranges::any_of(table.frame().groups, &ShadingGroup::is_textured);
  const auto is_textured = [&](uint32_t id) { return id != 0 && table.record_of(id).is_textured; };
  const auto add_block = [&](int x, int row) __attribute__((always_inline)) {
    const auto pair_in = [&](int y) -> uint64_t {
      if (y >= band.rows || x >= band.right) return 0;
      const uint32_t* ids = &band.ids[y * band.stride + x];
      return x + 1 < band.right ? load<uint64_t>(ids) : *ids;
    };
    using Pairs = uint64_t __attribute__((vector_size(16)));
    const Pairs pairs{pair_in(row), pair_in(row + 1)};
    if ((pairs[0] | pairs[1]) == 0) return;
    const auto samples = std::bit_cast<std::array<uint32_t, 4>>(pairs);
    // A texture has detail that a block would lose.
    const bool stays_apart = any_textured && std::ranges::any_of(samples, is_textured);
    merger.add(counts, stays_apart ? coverages.apart(IntLanes(pairs)) : coverages.of(IntLanes(pairs)), samples.data(),
               row * width + x, static_cast<float>(x), static_cast<float>(band.top + row));
  };
  auto tile = out.tiles.cbegin();
  for (int row = 0; row < band.rows; row += SmoothTile::side) {
    for (int x = band.left; x < band.right; x += SmoothTile::side) {
      if (tile != out.tiles.cend() && tile->column * SmoothTile::side == x && tile->row * SmoothTile::side == row) {
        ++tile;
        continue;
      }
      for (int block = 0; block < 4; ++block) add_block(x + (block & 1) * 2, row + (block & 2));
    }
  }
  merger.flush(counts);
}

void gather_single_samples(const DrawableTable& table, const Band& band, GatheredBand& out) {
  FragmentQueue queue(table, [&](uint32_t pixel, const Fragments& fragments, size_t i) {
    out.solids.push_back({pixel, 1, out.points.add(fragments.record(i).surface->group, fragments.point(i))});
  });
  queue.add_pixels(band);
  queue.flush();
}

}  // namespace

GatheredBand gather(const DrawableTable& table, const Band& band) {
  const Frame& frame = table.frame();
  const size_t expected =
      band.ids.empty() ? 0 : static_cast<size_t>(band.right - band.left) * band.rows * (frame.is_coarse ? 3 : 9) / 8;
  GatheredBand gathered{PointLists(frame, expected)};
  if (band.ids.empty()) return gathered;
  gathered.solids.reserve(expected + Fragments::capacity);
  if (frame.is_coarse || (frame.list.samples == 4 && !frame.is_traced && band.layers.empty()))
    gathered.tiles = find_smooth_tiles(table, band, gathered.points);
  if (frame.is_coarse) {
    gather_blocks(table, band, gathered);
  } else if (frame.list.samples == 4) {
    gather_pixels(table, band, gathered);
  } else {
    gather_single_samples(table, band, gathered);
  }
  if (!band.layers.empty()) gather_layers(table, band, gathered);
  return gathered;
}

}  // namespace farframe
