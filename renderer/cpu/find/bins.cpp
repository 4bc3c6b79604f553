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
HWY_FLATTEN void add_entries(const Triangles& t, uint32_t drawable, Rows rows, Buffer<Bins::Entry>& entries,
                             Bins::Columns* columns) {
  static_assert(Triangles::capacity == 64);
  uint64_t sides[2] = {};
  Mask lefts = Mask{} + INT32_MAX, rights{}, tops = lefts, bottoms{};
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
  const Bins::Columns reached{lowest(lefts), -lowest(-rights)};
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
      entries.push_back({t.are_pieces ? 1 : members, t.id[0], drawable, 2 * band + side});
      columns[band].add(reached);
      if (t.are_pieces) break;
    }
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(add_entries);

void Bins::fill(const DrawList& list, Rows rows, std::span<const Cluster> clusters) {
  Buffer<Entry> entries;
  entries.reserve(16 * clusters.size());
  columns_.assign(divide_up(rows.count, Band::most_rows), {});
  TriangleSource source(list, {.rows = rows, .with_shapes = false});
  for (const Cluster& cluster : clusters) {
    if (list.drawables[cluster.drawable].strokes) {
      kernels::bin_strokes(list, cluster, rows, entries, columns_.data());
      continue;
    }
    source.feed_run(list.drawables[cluster.drawable], cluster.first_id, cluster.size,
                    [&](const kernels::Triangles& triangles) {
                      HWY_DYNAMIC_DISPATCH(add_entries)(triangles, cluster.drawable, rows, entries, columns_.data());
                    });
  }
  ends_.assign(2 * columns_.size() + 1, 0);
  for (const Entry& entry : entries) ++ends_[entry.bin + 1];
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  entries_.resize(entries.size());
  for (const Entry& entry : entries) entries_[ends_[entry.bin]++] = entry;
}

}  // namespace farframe
#endif
