#include "renderer/visibility/cpu_finder.h"

#include <atomic>
#include <numeric>

#include "renderer/scene/parallel.h"
#include "renderer/visibility/frustum.h"
#include "renderer/visibility/kernels.h"

namespace farframe {
namespace {

using kernels::Triangles;

// Turns triangle ids into triangles set up for some rows, clipping those that need it.
class TriangleSource {
 public:
  TriangleSource(const DrawList& list, Rows rows, float slack) : list_(list), rows_(rows), slack_(slack) {}

  // The ids are in order. `use` gets a few dozen triangles at a time.
  template <class Use>
  void feed(std::span<const uint32_t> ids, const Use& use) {
    while (!ids.empty()) {
      if (!drawable_ || ids[0] < drawable_->first_id || ids[0] >= end_id_) {
        drawable_ = &list_.drawables[list_.drawable_of(ids[0])];
        end_id_ = drawable_->first_id + drawable_->mesh->primitive_count();
      }
      size_t count = std::min(ids.size(), Triangles::capacity);
      if (ids[count - 1] >= end_id_) count = std::ranges::lower_bound(ids.first(count), end_id_) - ids.begin();
      whole_.count = count;
      std::copy_n(ids.begin(), count, whole_.id);
      ids = ids.subspan(count);
      kernels::place(*drawable_, whole_);
      kernels::set_up(list_, drawable_->cull, rows_, slack_, false, whole_);
      use(whole_);
      for (size_t i = 0; i < count; ++i) {
        if (whole_.state[i] == Triangles::needs_clipping) [[unlikely]]
          use(clipped(i));
      }
    }
  }

 private:
  const Triangles& clipped(size_t i) {
    std::array<glm::vec3, 3> triangle;
    for (int n = 0; n < 9; ++n) triangle[n / 3][n % 3] = whole_.corners[n / 3][n % 3][i];
    const glm::dvec2 reach(kernels::guard_band);
    const ClippedPolygon polygon = clip(triangle, make_frustum(list_.view, -reach, reach));
    for (pieces_.count = 0; pieces_.count + 2 < polygon.count; ++pieces_.count) {
      const size_t piece = pieces_.count, fan[] = {0, piece + 1, piece + 2};
      for (int n = 0; n < 9; ++n)
        pieces_.corners[n / 3][n % 3][piece] = static_cast<float>(polygon.corners[fan[n / 3]][n % 3]);
      pieces_.id[piece] = whole_.id[i];
    }
    kernels::set_up(list_, drawable_->cull, rows_, slack_, true, pieces_);
    return pieces_;
  }

  const DrawList& list_;
  Rows rows_;
  float slack_;
  const Drawable* drawable_ = nullptr;
  size_t end_id_ = 0;
  Triangles whole_{}, pieces_{};
};

// Some thousands of triangles of one step, sorted into two bins for each band: those that face the camera, and the
// rest.
struct Bins {
  size_t step;
  std::vector<std::pair<uint32_t, uint32_t>> id_ranges;
  Buffer<uint32_t> ids;
  std::vector<uint32_t> ends;  // Of each bin in `ids`.
  int left = 0, right = 0;     // The columns that the triangles reach.

  std::span<const uint32_t> bin(size_t band, bool faces_away) const {
    const size_t i = 2 * band + faces_away;
    return {ids.data() + (i == 0 ? 0 : ends[i - 1]), ids.data() + ends[i]};
  }
};

// Shares out the clusters that the rows can show.
std::vector<Bins> plan_bins(const DrawList& list, Rows rows) {
  constexpr size_t triangles_per_task = 8192, cluster_size = Mesh::cluster_corners / 3;
  const Frustum frustum = make_frustum(list.view, {-1, rows.top - 1}, {list.view.width + 1, rows.top + rows.count + 1});
  std::vector<Bins> tasks;
  for (size_t step = 0; step < list.steps.size(); ++step) {
    size_t taken = triangles_per_task;
    for (size_t i = list.steps[step].begin; i < list.steps[step].end; ++i) {
      const Drawable& drawable = list.drawables[i];
      const Mesh& mesh = *drawable.mesh;
      const BoxCuller culler(frustum, drawable);
      if (culler.is_outside(mesh.bounds)) continue;
      const size_t count = mesh.primitive_count();
      for (size_t first = 0; first < count; first += cluster_size) {
        if (culler.is_outside(mesh.clusters[first / cluster_size])) continue;
        if (taken >= triangles_per_task) {
          tasks.push_back({step});
          taken = 0;
        }
        const size_t size = std::min(cluster_size, count - first);
        tasks.back().id_ranges.emplace_back(drawable.first_id + first, drawable.first_id + first + size);
        taken += size;
      }
    }
  }
  return tasks;
}

void fill_bins(const DrawList& list, Rows rows, size_t band_count, Bins& bins) {
  struct Entry {
    uint32_t id;
    uint16_t first_bin, last_bin;
  };
  Buffer<uint32_t> ids;
  for (const auto& [begin, end] : bins.id_ranges) {
    ids.resize(ids.size() + (end - begin));
    std::iota(ids.end() - (end - begin), ids.end(), begin);
  }
  Buffer<Entry> entries(ids.size());
  size_t count = 0;
  int left = list.view.width, right = -1;
  TriangleSource(list, rows, 0).feed(ids, [&](const Triangles& t) {
    entries.resize(std::max(entries.size(), count + t.count));
    for (size_t i = 0; i < t.count; ++i) {
      const bool faces_away = t.state[i] == Triangles::clockwise;
      const bool is_drawn = faces_away || t.state[i] == Triangles::counter_clockwise;
      const auto bin = [&](int row) {
        return static_cast<uint16_t>(static_cast<unsigned>(row - rows.top) / Band::most_rows * 2 + faces_away);
      };
      entries[count] = {t.id[i], bin(t.top[i]), bin(t.bottom[i])};
      count += is_drawn;
      left = std::min(left, is_drawn ? t.left[i] : left);
      right = std::max(right, is_drawn ? t.right[i] : right);
    }
  });
  entries.resize(count);
  // The pieces of a clipped triangle come late and repeat its id.
  if (std::ranges::adjacent_find(entries, std::greater_equal(), &Entry::id) != entries.end()) {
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

  bins.left = left;
  bins.right = right + 1;
  bins.ends.assign(2 * band_count + 1, 0);
  for (const Entry& entry : entries) {
    for (size_t bin = entry.first_bin; bin <= entry.last_bin; bin += 2) ++bins.ends[bin + 1];
  }
  std::partial_sum(bins.ends.begin(), bins.ends.end(), bins.ends.begin());
  bins.ids.resize(bins.ends.back());
  for (const Entry& entry : entries) {
    for (size_t bin = entry.first_bin; bin <= entry.last_bin; bin += 2) bins.ids[bins.ends[bin]++] = entry.id;
  }
}

class BandSearch {
 public:
  BandSearch(const DrawList& list, std::span<const float> sample_x, Band& band, std::atomic<size_t>& layer_count)
      : list_(list), band_(band), layer_count_(layer_count), depths_(sample_x.size() * band.rows) {
    band.stride = sample_x.size();
    band.ids.resize(depths_.size());
    target_ = {.samples = list.samples,
               .width = list.view.width,
               .rows = {band.top, band.rows},
               .stride = band.stride,
               .sample_x = sample_x.data(),
               .farthest = kernels::depth_at(list.view, list.view.far),
               .depths = depths_.data(),
               .ids = band.ids.data(),
               .layers = &band.layers};
    for (size_t i = 0; i < kernels::widest_vector; ++i)
      target_.sample_y[i] = sample_position(i % list.samples, list.samples).y;
    clear(band.ids, 0u);
    clear(depths_, target_.farthest);
  }

  void run(const Step& step, std::span<const Bins> tasks, size_t band_index) {
    if (step.clears_depth) clear(depths_, target_.farthest);
    target_.kind = step.kind;
    target_.block_depths = nullptr;
    TriangleSource source(list_, target_.rows, step.slack);
    for (const Bins& bins : tasks) draw(source, bins.bin(band_index, false));
    // A closed mesh hides its far side. Checking each such triangle against blocks of depth saves most of their cost,
    // and unlike culling them it is right for open and inside-out meshes too.
    if (step.kind == Step::Kind::nearest) {
      block_depths_.resize(divide_up(band_.rows, kernels::block_size) * (target_.width / kernels::block_size + 1));
      kernels::find_block_depths(target_, band_.left, band_.right, block_depths_.data());
      target_.block_depths = block_depths_.data();
    }
    for (const Bins& bins : tasks) draw(source, bins.bin(band_index, true));
  }

 private:
  template <class T>
  void clear(Buffer<T>& values, T value) const {
    const size_t begin = band_.left / kernels::widest_vector * kernels::widest_vector * list_.samples;
    const size_t end = divide_up(band_.right, kernels::widest_vector) * kernels::widest_vector * list_.samples;
    std::fill(values.data() + begin, values.data() + end, value);
    for (int row = 1; row < band_.rows; ++row)
      std::copy(values.data() + begin, values.data() + end, values.data() + row * band_.stride + begin);
  }

  void draw(TriangleSource& source, std::span<const uint32_t> ids) {
    source.feed(ids, [&](const Triangles& triangles) {
      if (layer_count_.load(std::memory_order_relaxed) > Finder::most_layers) return;
      const size_t before = band_.layers.size();
      kernels::rasterize(triangles, target_);
      if (band_.layers.size() != before) layer_count_ += band_.layers.size() - before;
    });
  }

  const DrawList& list_;
  Band& band_;
  std::atomic<size_t>& layer_count_;
  Buffer<float> depths_, block_depths_;
  kernels::Target target_{};
};

}  // namespace

std::optional<std::vector<Band>> CpuFinder::find(const DrawList& list, Rows rows) {
  std::vector<Band> bands = make_bands(rows);
  std::vector<Bins> tasks = plan_bins(list, rows);
  parallel_for(tasks.size(), [&](size_t i) { fill_bins(list, rows, bands.size(), tasks[i]); });

  Buffer<float> sample_x(divide_up(list.view.width, kernels::widest_vector) * kernels::widest_vector * list.samples);
  for (int i = 0; i < std::ssize(sample_x); ++i) {
    const int pixel = i / list.samples;
    sample_x[i] = static_cast<float>(pixel) + sample_position(i % list.samples, list.samples).x;
  }
  std::atomic<size_t> layer_count = 0;
  parallel_for(bands.size(), [&](size_t i) {
    Band& band = bands[i];
    band.left = list.view.width;
    for (const Bins& bins : tasks) {
      if (bins.bin(i, false).empty() && bins.bin(i, true).empty()) continue;
      band.left = std::min(band.left, bins.left);
      band.right = std::max(band.right, bins.right);
    }
    if (band.left >= band.right) return;
    BandSearch search(list, sample_x, band, layer_count);
    for (size_t step = 0; step < list.steps.size(); ++step) {
      search.run(list.steps[step], std::ranges::equal_range(tasks, step, {}, &Bins::step), i);
    }
  });
  if (layer_count > most_layers) return std::nullopt;
  return bands;
}

}  // namespace farframe
