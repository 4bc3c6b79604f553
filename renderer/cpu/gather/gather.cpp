#include "renderer/cpu/gather/gather.h"

#include "renderer/cpu/gather/fragment_merger.h"

namespace farframe {
namespace {

bool are_all_one(IntLanes ids) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(ids);
  return ((halves[0] ^ halves[1]) | (halves[0] ^ std::rotl(halves[0], 32))) == 0;
}

WholePixel whole_pixel(uint32_t id, int x, int row) {
  return {id, static_cast<uint16_t>(x), static_cast<uint16_t>(row)};
}

// Each of these returns the end of the whole pixels that it wrote. An entry is always written, and kept only by moving
// on, which takes no branch.
WholePixel* gather_pixels(const DrawableTable& table, const Band& band, GatheredBand& out, WholePixel* next) {
  const CoverageTable& coverages = CoverageTable::for_samples();
  const uint32_t width = table.frame().list.view.width;
  const bool lists_wholes = !table.frame().is_traced;
  FragmentMerger merger(table, out.points, out.solids);
  FragmentMerger::Counts counts;
  Buffer<int> split(width + 1);
  for (int row = 0; row < band.rows; ++row) {
    const uint32_t* ids = &band.ids[row * band.stride];
    int* split_end = split.data();
    for (int x = band.left, right = band.right; x < right; ++x) {
      const uint32_t* samples = ids + size_t{4} * x;
      if ((load<uint64_t>(samples) | load<uint64_t>(samples + 2)) == 0) continue;
      const bool is_whole = lists_wholes && are_all_one(load<IntLanes>(samples));
      *next = whole_pixel(*samples, x, row);
      next += is_whole;
      *split_end = x;
      split_end += !is_whole;
    }
    for (const int x : std::span(split.data(), split_end)) {
      const uint32_t* samples = ids + size_t{4} * x;
      merger.add(counts, coverages.of(load<IntLanes>(samples)), samples, row * width + x, static_cast<float>(x),
                 static_cast<float>(band.top + row));
    }
  }
  merger.flush(counts);
  return next;
}

WholePixel* gather_blocks(const DrawableTable& table, const Band& band, GatheredBand& out, WholePixel* next) {
  const CoverageTable& coverages = CoverageTable::for_blocks();
  const uint32_t width = table.frame().list.view.width;
  FragmentMerger merger(table, out.points, out.solids);
  FragmentMerger::Counts counts;
  const bool any_textured = std::ranges::any_of(table.frame().groups, &ShadingGroup::is_textured);
  const DrawableRecord* record = &table[0];
  struct Split {
    std::array<uint32_t, 4> samples;
    int x;
  };
  Buffer<Split> split(width / 2 + 2);
  for (int row = 0; row < band.rows; row += 2) {
    Split* split_end = split.data();
    for (int x = band.left, right = band.right; x < right; x += 2) {
      const auto pair_in = [&](int y) -> uint64_t {
        if (y >= band.rows) return 0;
        const uint32_t* ids = &band.ids[y * band.stride + x];
        return x + 1 < right ? load<uint64_t>(ids) : *ids;
      };
      using Pairs = uint64_t __attribute__((vector_size(16)));
      const Pairs pairs{pair_in(row), pair_in(row + 1)};
      if ((pairs[0] | pairs[1]) == 0) continue;
      auto samples = std::bit_cast<std::array<uint32_t, 4>>(pairs);
      if (any_textured) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          if (samples[i] == 0) continue;
          if (!record->holds(samples[i])) record = &table.record_of(samples[i]);
          if (record->is_textured) *next++ = whole_pixel(std::exchange(samples[i], 0), x + i % 2, row + i / 2);
        }
        if ((samples[0] | samples[1] | samples[2] | samples[3]) == 0) continue;
      }
      const bool is_whole = ((samples[0] ^ samples[1]) | (samples[0] ^ samples[2]) | (samples[0] ^ samples[3])) == 0;
      *next = whole_pixel(samples[0], x, row);
      next += is_whole;
      *split_end = {samples, x};
      split_end += !is_whole;
    }
    for (const auto& [samples, x] : std::span(split.data(), split_end)) {
      merger.add(counts, coverages.of(load<IntLanes>(samples.data())), samples.data(), row * width + x,
                 static_cast<float>(x), static_cast<float>(band.top + row));
    }
  }
  merger.flush(counts);
  return next;
}

WholePixel* gather_single_samples(const DrawableTable& table, const Band& band, GatheredBand& out, WholePixel* next) {
  if (table.frame().is_traced) {
    FragmentQueue queue(table, [&](uint32_t pixel, const Fragments& fragments, size_t i) {
      out.solids.push_back({pixel, 1, out.points.add(fragments.record(i).surface->group, fragments.point(i))});
    });
    queue.add_pixels(band);
    queue.flush();
    return next;
  }
  for (int row = 0; row < band.rows; ++row) {
    const uint32_t* ids = &band.ids[row * band.stride];
    for (int x = band.left, right = band.right; x < right; ++x) {
      *next = whole_pixel(ids[x], x, row);
      next += ids[x] != 0;
    }
  }
  return next;
}

}  // namespace

GatheredBand gather(const DrawableTable& table, const Band& band) {
  const Frame& frame = table.frame();
  const size_t pixels = band.ids.empty() ? 0 : static_cast<size_t>(band.right - band.left) * band.rows;
  const size_t expected = frame.is_traced ? pixels * 9 / 8 : frame.is_coarse ? pixels / 4 : pixels;
  GatheredBand gathered{PointLists(frame, expected)};
  if (band.ids.empty()) return gathered;
  gathered.solids.reserve(expected + Fragments::capacity);
  Buffer<WholePixel> wholes(pixels + 1);
  const auto gather_solids = frame.is_coarse           ? gather_blocks
                             : frame.list.samples == 4 ? gather_pixels
                                                       : gather_single_samples;
  wholes.resize(gather_solids(table, band, gathered, wholes.data()) - wholes.data());
  gathered.wholes = sort_by_group(table, std::move(wholes));
  if (!band.layers.empty()) gather_layers(table, band, gathered);
  return gathered;
}

}  // namespace farframe
