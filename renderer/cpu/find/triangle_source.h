#pragma once

#include "renderer/cpu/find/kernels.h"
#include "renderer/plan/frustum.h"

namespace farframe {

// Turns triangle ids into triangles set up for some rows, clipping those that need it.
class TriangleSource {
 public:
  TriangleSource(const DrawList& list, const kernels::SetUp& how) : list_(list), how_(how) {
    pieces_.are_pieces = true;
  }

  // That of the triangles that were last handed over.
  const Drawable& drawable() const { return *drawable_; }

  // The ids are in order of drawable. `use` gets a few dozen triangles at a time, and `use_strokes` a drawable and as
  // many ids of its strokes.
  template <class Use, class UseStrokes>
  void feed(std::span<const uint32_t> ids, const Use& use, const UseStrokes& use_strokes) {
    while (!ids.empty()) {
      if (!drawable_ || ids[0] < drawable_->first_id || ids[0] >= end_id_) {
        drawable_ = &list_.drawables[list_.drawable_of(ids[0])];
        end_id_ = drawable_->first_id + drawable_->id_count();
      }
      size_t count = std::min(ids.size(), kernels::Triangles::capacity);
      if (ids[count - 1] >= end_id_) count = std::ranges::lower_bound(ids.first(count), end_id_) - ids.begin();
      if (drawable_->strokes) {
        use_strokes(*drawable_, std::exchange(ids, ids.subspan(count)).first(count));
        continue;
      }
      whole_.count = count;
      std::copy_n(ids.begin(), count, whole_.id);
      ids = ids.subspan(count);
      hand_over(use);
    }
  }

  // For ids that follow one another.
  template <class Use>
  void feed_run(const Drawable& drawable, uint32_t first, size_t count, const Use& use) {
    drawable_ = &drawable;
    end_id_ = 0;
    for (size_t done = 0; done < count; done += whole_.count) {
      whole_.count = std::min(count - done, kernels::Triangles::capacity);
      for (uint32_t i = 0; i < kernels::Triangles::capacity; ++i)
        whole_.id[i] = first + static_cast<uint32_t>(done) + i;
      hand_over(use);
    }
  }

 private:
  template <class Use>
  void hand_over(const Use& use) {
    kernels::set_up(list_, *drawable_, how_, whole_);
    use(whole_);
    for (size_t i = 0; whole_.any_need_clipping && i < whole_.count; ++i) {
      if (whole_.state[i] == kernels::Triangles::needs_clipping) use(clipped(i));
    }
  }

  const kernels::Triangles& clipped(size_t i) {
    std::array<glm::vec3, 3> triangle;
    for (int n = 0; n < 9; ++n) triangle[n / 3][n % 3] = whole_.corners[n / 3][n % 3][i];
    const glm::dvec2 reach(kernels::guard_band);
    const ClippedPolygon polygon = clip(triangle, make_frustum(list_.view, -reach, reach));
    std::memset(pieces_.corners, 0, sizeof pieces_.corners);
    for (pieces_.count = 0; pieces_.count + 2 < polygon.count; ++pieces_.count) {
      const size_t piece = pieces_.count, fan[] = {0, piece + 1, piece + 2};
      for (int n = 0; n < 9; ++n)
        pieces_.corners[n / 3][n % 3][piece] = static_cast<float>(polygon.corners[fan[n / 3]][n % 3]);
      pieces_.id[piece] = whole_.id[i];
    }
    kernels::set_up(list_, *drawable_, how_, pieces_);
    return pieces_;
  }

  const DrawList& list_;
  kernels::SetUp how_;
  const Drawable* drawable_ = nullptr;
  size_t end_id_ = 0;
  kernels::Triangles whole_, pieces_;
};

}  // namespace farframe
