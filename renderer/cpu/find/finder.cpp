#include "renderer/cpu/find/finder.h"

#include <atomic>
#include <deque>

#include "base/parallel.h"
#include "renderer/cpu/find/bins.h"
#include "renderer/cpu/find/canvas.h"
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

// What the searches of all the bands share.
struct Search {
  const DrawList& list;
  const MaskTest& mask_test;
  Samples<float> sample_x, centre_x;
  std::atomic<size_t> layer_count = 0;
};

class BandSearch {
 public:
  BandSearch(Search& search, Rows rows, float* block_depths)
      : list_(search.list),
        search_(search),
        block_depths_(block_depths),
        samples_(list_.view, list_.samples, search.sample_x, rows) {
    if (list_.with_centres) centres_.emplace(list_.view, 1, search.centre_x, rows);
  }

  void draw(const Round& round, size_t band_index) {
    if (round.is_first && round.step.clears_depth) for_each_canvas([](Canvas& canvas) { canvas.clear_depths(); });
    columns_ = {};
    for (const Bins& bins : round.tasks) columns_.add(bins.columns(band_index));
    if (columns_.left >= columns_.right) return;
    for_each_canvas([&](Canvas& canvas) {
      canvas.widen(columns_.left, columns_.right);
      canvas.target.kind = round.step.kind;
      canvas.target.block_depths = round.is_first ? nullptr : block_depths_;
    });

    TriangleSource source(list_, {samples_.target.rows, round.step.slope_bias});
    for (const Bins& bins : round.tasks) rasterize(source, bins.bin(band_index, false));
    // A closed mesh hides its far side. Checking each such triangle against blocks of depth saves most of their cost,
    // and unlike culling them it is right for open and inside-out meshes too.
    if (std::ranges::any_of(round.tasks, [&](const Bins& bins) { return !bins.bin(band_index, true).empty(); }))
      update_blocks_after(0.01f);
    for (const Bins& bins : round.tasks) rasterize(source, bins.bin(band_index, true));
    if (!round.is_last) update_blocks_after(0.05f);
  }

  Band finish() {
    if (centres_) samples_.band.centres = std::make_unique<Band>(std::move(centres_->band));
    return std::move(samples_.band);
  }

 private:
  template <class Use>
  void for_each_canvas(const Use& use) {
    use(samples_);
    if (centres_) use(*centres_);
  }

  // Updating the blocks costs about as much as drawing an eighth of the columns' samples, so it waits until this share
  // of them has been drawn.
  void update_blocks_after(float share) {
    const kernels::Target& target = samples_.target;
    const int samples = (columns_.right - columns_.left) * target.rows.count * target.samples;
    if (target.kind != Step::Kind::nearest || static_cast<float>(drawn_) <= share * static_cast<float>(samples)) return;
    kernels::find_block_depths(target, columns_.left, columns_.right, block_depths_);
    if (centres_) {
      // A gap may show only a pixel's centre.
      const size_t rows = divide_up(target.rows.count, kernels::block_size);
      std::vector<float> own(rows * (target.width / kernels::block_size + 1), INFINITY);
      kernels::find_block_depths(centres_->target, columns_.left, columns_.right, own.data());
      for (size_t i = 0; i < own.size(); ++i) block_depths_[i] = std::min(block_depths_[i], own[i]);
    }
    for_each_canvas([&](Canvas& canvas) { canvas.target.block_depths = block_depths_; });
    drawn_ = 0;
  }

  void rasterize(TriangleSource& source, std::span<const Bins::Entry> entries) {
    MaskedRasterizer masked(list_, search_.mask_test);
    source.feed(
        entries,
        [&](const kernels::Triangles& triangles) {
          update_blocks_after(1.5f);
          for_each_canvas([&](Canvas& canvas) {
            const size_t drawable = &source.drawable() - list_.drawables.data();
            count_layers(canvas, [&] {
              drawn_ += source.drawable().is_masked ? masked.rasterize(drawable, triangles, canvas.target)
                                                    : kernels::rasterize(triangles, canvas.target);
            });
          });
        },
        [&](const Drawable& drawable, std::span<const uint32_t> strokes) {
          count_layers(samples_, [&] { kernels::rasterize_strokes(list_, drawable, strokes, samples_.target); });
          drawn_ += strokes.size() * kernels::widest_vector;
        });
  }

  // Draws nothing more once there are too many.
  template <class Draw>
  void count_layers(const Canvas& canvas, const Draw& draw) {
    if (search_.layer_count.load(std::memory_order_relaxed) > most_layers) return;
    const size_t before = canvas.band.layers.size();
    draw();
    if (canvas.band.layers.size() != before) search_.layer_count += canvas.band.layers.size() - before;
  }

  const DrawList& list_;
  Search& search_;
  float* block_depths_;
  Bins::Columns columns_;  // That this round reaches.
  size_t drawn_ = 0;       // Samples that were tested since the blocks were updated.
  Canvas samples_;
  std::optional<Canvas> centres_;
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
  Search search{list, mask_test, lay_out_samples(list.view, list.samples)};
  if (list.with_centres) search.centre_x = lay_out_samples(list.view, 1);
  BlockDepths blocks(list.view, rows);
  std::deque<BandSearch> searches;
  for (int top = rows.top, end = rows.top + rows.count; top < end; top += Band::most_rows)
    searches.emplace_back(search, Rows{top, std::min(Band::most_rows, end - top)}, blocks.row_at(top));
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
        if (round.is_last && &step == &list.steps.back() && search.layer_count <= most_layers)
          use(band, searches[band].finish());
      });
    }
    if (search.layer_count > most_layers) return false;
  }
  return true;
}

}  // namespace farframe
