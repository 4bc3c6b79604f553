#include "renderer/visibility/bins.h"

#include <numeric>

#include "renderer/scene/parallel.h"
#include "renderer/visibility/triangle_source.h"

namespace farframe {

using kernels::Triangles;

void Bins::fill(const DrawList& list, Rows rows, std::span<const Cluster> clusters) {
  struct Entry {
    uint32_t id;
    uint16_t first_bin, last_bin;
  };
  Buffer<uint32_t> ids;
  ids.reserve(clusters.size() * Mesh::cluster_corners / 3);
  for (const Cluster& cluster : clusters) {
    ids.resize(ids.size() + cluster.size);
    std::iota(ids.end() - cluster.size, ids.end(), cluster.first_id);
  }
  Buffer<Entry> entries(ids.size());
  size_t count = 0;
  left = list.view.width;
  right = 0;
  bool has_clipped = false;
  TriangleSource(list, {.rows = rows, .with_shapes = false}).feed(ids, [&](const Triangles& t) {
    entries.resize(std::max(entries.size(), count + t.count));
    // Locals, which stores to the entries can't touch, stay in registers.
    Entry* next = entries.data() + count;
    int lowest = left, highest = right;
    for (size_t i = 0, size = t.count; i < size; ++i) {
      const int faces_away = t.state[i] == Triangles::clockwise,
                is_drawn = faces_away | (t.state[i] == Triangles::counter_clockwise);
      const auto bin = [&](unsigned row) {
        return static_cast<uint16_t>((row - rows.top) / Band::most_rows * 2 + faces_away);
      };
      *next = {t.id[i], bin(t.top[i]), bin(t.bottom[i])};
      next += is_drawn;
      lowest = std::min(lowest, (t.left[i] & -is_drawn) | (INT32_MAX & (is_drawn - 1)));
      highest = std::max(highest, (t.right[i] & -is_drawn) + 1);
    }
    count = next - entries.data();
    left = lowest;
    right = highest;
    has_clipped |= t.any_need_clipping;
  });
  entries.resize(count);
  // The pieces of a clipped triangle come late and repeat its id.
  if (has_clipped) {
    std::ranges::sort(entries, {}, &Entry::id);
    size_t kept = 0;
    for (const Entry& entry : entries) {
      if (kept == 0 || entries[kept - 1].id != entry.id) entries[kept++] = entry;
      Entry& merged = entries[kept - 1];
      merged.first_bin = std::min(merged.first_bin, entry.first_bin);
      merged.last_bin = (std::max(merged.last_bin, entry.last_bin) & ~1) | (merged.first_bin & 1);
    }
    entries.resize(kept);
  }

  ends_.assign(2 * divide_up(rows.count, Band::most_rows) + 1, 0);
  for (const Entry& entry : entries) {
    for (size_t bin = entry.first_bin; bin <= entry.last_bin; bin += 2) ++ends_[bin + 1];
  }
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  ids_.resize(ends_.back());
  for (const Entry& entry : entries) {
    for (size_t bin = entry.first_bin; bin <= entry.last_bin; bin += 2) ids_[ends_[bin]++] = entry.id;
  }
}

}  // namespace farframe
