#include "renderer/cpu/find/finder.h"

#include <atomic>

#include "base/parallel.h"
#include "renderer/cpu/find/bins.h"
#include "renderer/cpu/find/masks.h"
#include "renderer/cpu/find/strokes.h"
#include "renderer/cpu/find/triangle_source.h"

namespace farframe {
namespace {

// Some of a step's triangles, which every band draws before the next round starts.
struct Round {
  const Step& step;
  std::vector<Bins> tasks;
  bool is_first;  // Of its step.
  bool is_last;
};

class BandSearch {
 public:
  BandSearch(const DrawList& list, std::span<const float> sample_x, Rows rows, float* block_depths,
             std::atomic<size_t>& layer_count, const MaskTest& mask_test)
      : list_(list),
        band_{rows.top, rows.count},
        block_depths_(block_depths),
        layer_count_(layer_count),
        mask_test_(mask_test) {
    // With an odd number of cache lines to a row, the rows do not all compete for the same few places in the cache.
    band_.stride = (divide_up(sample_x.size(), 16) | 3) * 16;
    target_ = {.samples = list.samples,
               .width = list.view.width,
               .rows = rows,
               .stride = band_.stride,
               .sample_x = sample_x.data(),
               .farthest = kernels::depth_at(list.view, list.view.far),
               .layers = &band_.layers};
    for (size_t i = 0; i < kernels::widest_vector; ++i) {
      target_.sample_y[i] = sample_position(static_cast<int>(i % list.samples), list.samples).y;
      for (int row = 0; row < rows.count; ++row)
        rows_y_[row][i] = static_cast<float>(rows.top + row) + target_.sample_y[i];
    }
  }

  void draw(const Round& round, size_t band_index) {
    if (round.is_first && round.step.clears_depth) fill(band_.depths, band_.left, band_.right, target_.farthest);
    columns_ = {};
    for (const Bins& bins : round.tasks) columns_.add(bins.columns(band_index));
    if (columns_.left >= columns_.right) return;
    widen(columns_.left, columns_.right);

    target_.kind = round.step.kind;
    target_.rows_y = rows_y_;
    target_.block_depths = round.is_first ? nullptr : block_depths_;
    TriangleSource source(list_, {target_.rows, round.step.slope_bias});
    for (const Bins& bins : round.tasks) rasterize(source, bins.bin(band_index, false));
    // A closed mesh hides its far side. Checking each such triangle against blocks of depth saves most of their cost,
    // and unlike culling them it is right for open and inside-out meshes too.
    if (std::ranges::any_of(round.tasks, [&](const Bins& bins) { return !bins.bin(band_index, true).empty(); }))
      update_blocks_after(0.01f);
    for (const Bins& bins : round.tasks) rasterize(source, bins.bin(band_index, true));
    if (!round.is_last) update_blocks_after(0.05f);
  }

  Band finish() { return std::move(band_); }

 private:
  // Memory is cleared only where triangles reach.
  void widen(int left, int right) {
    constexpr int step = kernels::widest_vector;
    left = left / step * step;
    right = std::min(list_.view.width, (right + step - 1) / step * step);
    if (band_.ids.empty()) {
      band_.ids.resize(band_.stride * band_.rows);
      // With room for a vector of pixels to be read past the last.
      band_.depths.resize(band_.ids.size() + 64);
      target_.ids = band_.ids.data();
      target_.depths = band_.depths.data();
      band_.left = band_.right = left;
    }
    for (const auto& [begin, end] : {std::pair(left, band_.left), std::pair(band_.right, right)}) {
      fill(band_.ids, begin, end, 0u);
      fill(band_.depths, begin, end, target_.farthest);
    }
    band_.left = std::min(band_.left, left);
    band_.right = std::max(band_.right, right);
  }

  template <class T>
  void fill(Samples<T>& values, int left, int right, T value) const {
    if (left >= right) return;
    T* first = values.data() + static_cast<size_t>(left) * list_.samples;
    const size_t count = (divide_up(right, kernels::widest_vector) * kernels::widest_vector - left) * list_.samples;
    std::fill_n(first, count, value);
    for (int row = 1; row < band_.rows; ++row) std::copy_n(first, count, first + row * band_.stride);
  }

  // Updating the blocks costs about as much as drawing an eighth of the columns' samples, so it waits until this share
  // of them has been drawn.
  void update_blocks_after(float share) {
    const int samples = (columns_.right - columns_.left) * band_.rows * list_.samples;
    if (target_.kind != Step::Kind::nearest || static_cast<float>(drawn_) <= share * static_cast<float>(samples))
      return;
    kernels::find_block_depths(target_, columns_.left, columns_.right, block_depths_);
    target_.block_depths = block_depths_;
    drawn_ = 0;
  }

  void rasterize(TriangleSource& source, std::span<const Bins::Entry> entries) {
    MaskedRasterizer masked(list_, mask_test_);
    source.feed(
        entries,
        [&](const kernels::Triangles& triangles) {
          update_blocks_after(1.5f);
          if (source.drawable().is_masked) {
            drawn_ += masked.rasterize(&source.drawable() - list_.drawables.data(), triangles, target_);
          } else {
            count_layers([&] { drawn_ += kernels::rasterize(triangles, target_); });
          }
        },
        [&](const Drawable& drawable, std::span<const uint32_t> strokes) {
          count_layers([&] { kernels::rasterize_strokes(list_, drawable, strokes, target_); });
          drawn_ += strokes.size() * kernels::widest_vector;
        });
  }

  // Draws nothing more once there are too many.
  template <class Draw>
  void count_layers(const Draw& draw) {
    if (layer_count_.load(std::memory_order_relaxed) > most_layers) return;
    const size_t before = band_.layers.size();
    draw();
    if (band_.layers.size() != before) layer_count_ += band_.layers.size() - before;
  }

  const DrawList& list_;
  Band band_;
  float* block_depths_;
  std::atomic<size_t>& layer_count_;
  const MaskTest& mask_test_;
  Bins::Columns columns_;  // That this round reaches.
  size_t drawn_ = 0;       // Samples that were tested since the blocks were updated.
  float rows_y_[Band::most_rows][kernels::widest_vector];
  kernels::Target target_{};
};

std::vector<Bins> sort_into_bins(const DrawList& list, Rows rows, std::span<Cluster> clusters,
                                 const BlockDepths* occluders) {
  const size_t run = std::clamp<size_t>(clusters.size() / 16, 8, 64);
  std::vector<Bins> tasks(divide_up(clusters.size(), run));
  parallel_runs(clusters.size(), run, [&](size_t begin, size_t end) {
    const auto some = clusters.subspan(begin, end - begin);
    const auto hidden = std::ranges::remove_if(
        some, [&](const Cluster& cluster) { return occluders && occluders->hides(list, cluster); });
    tasks[begin / run].fill(list, rows, some.first(some.size() - hidden.size()));
  });
  return tasks;
}

}  // namespace

// A sort-middle rasterizer with occlusion culling. Each step's triangles go this way:
//
//     clusters in view -> rounds, near to far -> clusters not hidden -> bins, two a band -> each band's samples
//                                                       ^                                          |
//                                                       +---- the farthest depth in each block <---+
//
// Binning is parallel over clusters and drawing over bands, so neither needs a lock. Ties in depth go by id, which
// makes the result the same in any order and on any number of threads.
bool find_triangles(const DrawList& list, Rows rows, const std::function<void(size_t, Band&&)>& use,
                    const MaskTest& mask_test) {
  Samples<float> sample_x(divide_up(list.view.width, kernels::widest_vector) * kernels::widest_vector * list.samples);
  for (int i = 0; i < std::ssize(sample_x); ++i) {
    const int pixel = i / list.samples;
    sample_x[i] = static_cast<float>(pixel) + sample_position(i % list.samples, list.samples).x;
  }
  BlockDepths blocks(list.view, rows);
  std::atomic<size_t> layer_count = 0;
  std::vector<BandSearch> searches;
  searches.reserve(divide_up(rows.count, Band::most_rows));
  for (int top = rows.top, end = rows.top + rows.count; top < end; top += Band::most_rows)
    searches.emplace_back(list, sample_x, Rows{top, std::min(Band::most_rows, end - top)}, blocks.row_at(top),
                          layer_count, mask_test);
  if (list.steps.empty()) parallel_for(searches.size(), [&](size_t band) { use(band, searches[band].finish()); });

  for (const Step& step : list.steps) {
    if (step.clears_depth) blocks.clear();
    std::vector<std::vector<Cluster>> rounds{clusters_in_view(list, step, rows)};
    if (step.kind == Step::Kind::nearest) rounds = near_to_far(std::move(rounds[0]));
    for (size_t i = 0; i < rounds.size(); ++i) {
      const Round round{step, sort_into_bins(list, rows, rounds[i], i > 0 ? &blocks : nullptr), i == 0,
                        i + 1 == rounds.size()};
      parallel_for(searches.size(), [&](size_t band) {
        searches[band].draw(round, band);
        if (round.is_last && &step == &list.steps.back() && layer_count <= most_layers)
          use(band, searches[band].finish());
      });
    }
    if (layer_count > most_layers) return false;
  }
  return true;
}

}  // namespace farframe
