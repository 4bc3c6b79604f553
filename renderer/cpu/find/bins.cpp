#include "renderer/cpu/find/bins.h"

#include <numeric>

#include "base/parallel.h"
#include "renderer/cpu/find/strokes.h"
#include "renderer/cpu/find/triangle_source.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/find/bins.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

using kernels::Triangles;

// Neighbours in a mesh mostly share a few bands, so all of them are tested against each band in turn.
HWY_FLATTEN void add_entries(const Triangles& t, Rows rows, Buffer<Bins::Entry>& entries, int& left, int& right) {
  static_assert(Triangles::capacity == 64);
  uint64_t sides[2] = {};
  Mask lefts = Mask{} + left, rights = Mask{} + right, tops = Mask{} + INT32_MAX, bottoms{};
  for (size_t i = 0; i < t.count; i += width) {
    const Mask state = read<Mask>(t.state + i) & (counting() < static_cast<float>(t.count - i));
    const Mask faces_away = state == int{Triangles::clockwise}, faces = state == int{Triangles::counter_clockwise};
    sides[0] |= uint64_t{bits(faces)} << i;
    sides[1] |= uint64_t{bits(faces_away)} << i;
    const Mask is_drawn = faces | faces_away;
    lefts = min(lefts, is_drawn ? read<Mask>(t.left + i) : lefts);
    tops = min(tops, is_drawn ? read<Mask>(t.top + i) : tops);
    rights = max(rights, is_drawn & (read<Mask>(t.right + i) + 1));
    bottoms = max(bottoms, is_drawn & read<Mask>(t.bottom + i));
  }
  if ((sides[0] | sides[1]) == 0) return;
  left = lowest(lefts);
  right = -lowest(-rights);
  const int last = (-lowest(-bottoms) - rows.top) / Band::most_rows;
  for (int band = (lowest(tops) - rows.top) / Band::most_rows; band <= last; ++band) {
    const int top = rows.top + band * Band::most_rows;
    uint64_t outside = 0;
    for (size_t i = 0; i < t.count; i += width)
      outside |= uint64_t{bits((read<Mask>(t.top + i) > top + Band::most_rows - 1) | (read<Mask>(t.bottom + i) < top))}
                 << i;
    for (uint32_t side = 0; side < 2; ++side) {
      const uint64_t members = sides[side] & ~outside;
      if (members == 0) continue;
      // The pieces of a clipped triangle all have its id, which goes into a band once.
      entries.push_back({t.are_pieces ? 1 : members, t.id[0], 2 * band + side});
      if (t.are_pieces) break;
    }
  }
}

// Compiled here for the sake of the instructions that count bits.
void sort_entries(std::span<const Bins::Entry> entries, std::vector<uint32_t>& ends, Buffer<uint32_t>& ids) {
  for (const Bins::Entry& entry : entries) ends[entry.bin + 1] += std::popcount(entry.members);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  ids.resize(ends.back());
  for (auto [members, first_id, bin] : entries) {
    uint32_t* next = ids.data() + ends[bin];
    ends[bin] += std::popcount(members);
    for (; members != 0; members &= members - 1) *next++ = first_id + std::countr_zero(members);
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(add_entries);
HWY_EXPORT(sort_entries);

void Bins::fill(const DrawList& list, Rows rows, std::span<const Cluster> clusters) {
  Buffer<Entry> entries;
  entries.reserve(16 * clusters.size());
  left = list.view.width;
  right = 0;
  TriangleSource source(list, {.rows = rows, .with_shapes = false});
  for (const Cluster& cluster : clusters) {
    if (list.drawables[cluster.drawable].strokes) {
      kernels::bin_strokes(list, cluster, rows, entries, left, right);
      continue;
    }
    source.feed_run(list.drawables[cluster.drawable], cluster.first_id, cluster.size,
                    [&](const kernels::Triangles& triangles) {
                      HWY_DYNAMIC_DISPATCH(add_entries)(triangles, rows, entries, left, right);
                    });
  }
  ends_.assign(2 * divide_up(rows.count, Band::most_rows) + 1, 0);
  HWY_DYNAMIC_DISPATCH(sort_entries)(entries, ends_, ids_);
}

}  // namespace farframe
#endif
