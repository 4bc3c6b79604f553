#include "renderer/cpu/gather/gather.h"

#include "renderer/cpu/gather/fragment_merger.h"
#include "renderer/cpu/gather/layers.h"

namespace farframe {
namespace {

// These two pass over the cells.
void gather_pixels(const FacetTable& table, const Band& band, GatheredBand& out) {
  const Splits& splits = Splits::for_samples();
  const uint32_t width = table.frame().list.view.width;
  QuadBatch batch(table, out.points, out.solids);
  QuadBatch::Counts counts;
  auto first_cell = out.cells.cbegin();
  for (int row = 0; row < band.rows; ++row) {
    const uint32_t* ids = &band.ids[row * band.stride];
    const auto y = static_cast<float>(band.top + row);
    auto cell = first_cell;
    for (int x = band.left;; x = (cell++->column + 1) * Cell::side) {
      const bool is_last = cell == out.cells.cend() || cell->row != row / Cell::side;
      for (const int end = is_last ? band.right : cell->column * Cell::side; x < end; ++x) {
        const uint32_t* quad = ids + size_t{4} * x;
        if ((load<uint64_t>(quad) | load<uint64_t>(quad + 2)) != 0)
          batch.add(counts, splits.of(load<IntLanes>(quad)), quad, row * width + x, static_cast<float>(x), y);
      }
      if (is_last) break;
    }
    if ((row + 1) % Cell::side == 0) first_cell = cell;
  }
  batch.flush(counts);
}

void gather_blocks(const FacetTable& table, const Band& band, GatheredBand& out) {
  const Splits& splits = Splits::for_blocks();
  const uint32_t width = table.frame().list.view.width;
  QuadBatch batch(table, out.points, out.solids);
  QuadBatch::Counts counts;
  const bool any_textured =
      std::ranges::any_of(table.frame().looks, [](const Look& look) { return look.uses_uvs[0] || look.uses_uvs[1]; });
  const auto is_textured = [&](uint32_t id) { return id != 0 && table.source_of(id).is_textured; };
  const auto add_block = [&](int x, int row) __attribute__((always_inline)) {
    const auto pair_in = [&](int y) -> uint64_t {
      if (y >= band.rows || x >= band.right) return 0;
      const uint32_t* ids = &band.ids[y * band.stride + x];
      return x + 1 < band.right ? load<uint64_t>(ids) : *ids;
    };
    using Pairs = uint64_t __attribute__((vector_size(16)));
    const Pairs pairs{pair_in(row), pair_in(row + 1)};
    if ((pairs[0] | pairs[1]) == 0) return;
    const auto quad = std::bit_cast<std::array<uint32_t, 4>>(pairs);
    // A texture has detail that a block would lose.
    const bool stays_apart = any_textured && std::ranges::any_of(quad, is_textured);
    batch.add(counts, stays_apart ? splits.apart(IntLanes(pairs)) : splits.of(IntLanes(pairs)), quad.data(),
              row * width + x, static_cast<float>(x), static_cast<float>(band.top + row));
  };
  auto cell = out.cells.cbegin();
  for (int row = 0; row < band.rows; row += Cell::side) {
    for (int x = band.left; x < band.right; x += Cell::side) {
      if (cell != out.cells.cend() && cell->column * Cell::side == x && cell->row * Cell::side == row) {
        ++cell;
        continue;
      }
      for (int block = 0; block < 4; ++block) add_block(x + (block & 1) * 2, row + (block & 2));
    }
  }
  batch.flush(counts);
}

void gather_single_samples(const FacetTable& table, const Band& band, GatheredBand& out) {
  FragmentQueue queue(table, [&](uint32_t pixel, const Fragments& fragments, size_t i) {
    out.solids.push_back({pixel, 1, out.points.add(fragments.source(i).surface->look, fragments.point(i))});
  });
  queue.add_pixels(band);
  queue.flush();
}

}  // namespace

GatheredBand gather(const FacetTable& table, const Band& band) {
  const Frame& frame = table.frame();
  const size_t expected =
      band.ids.empty() ? 0 : static_cast<size_t>(band.right - band.left) * band.rows * (frame.is_coarse ? 3 : 9) / 8;
  GatheredBand gathered{PointLists(frame, expected)};
  if (band.ids.empty()) return gathered;
  gathered.solids.reserve(expected + Fragments::capacity);
  if (frame.is_coarse || (frame.list.samples == 4 && !frame.is_traced && band.layers.empty()))
    gathered.cells = find_cells(table, band, gathered.points);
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
