#pragma once

#include <bit>

#include "renderer/cpu/find/bins.h"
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

  // `use` gets a few dozen triangles of one drawable at a time, and `use_strokes` a drawable and as many ids of its
  // strokes.
  template <class Use, class UseStrokes>
  void feed(std::span<const Bins::Entry> entries, const Use& use, const UseStrokes& use_strokes) {
    size_t count = 0;
    const auto flush = [&] {
      whole_.count = std::exchange(count, 0);
      if (whole_.count == 0) return;
      drawable_->strokes ? use_strokes(*drawable_, std::span<const uint32_t>(whole_.id, whole_.count)) : hand_over(use);
    };
    for (const Bins::Entry& entry : entries) {
      if (drawable_ != &list_.drawables[entry.drawable]) flush();
      drawable_ = &list_.drawables[entry.drawable];
      const uint32_t first_id = entry.first_id;
      for (uint64_t members = entry.members; members != 0; members &= members - 1) {
        whole_.id[count++] = first_id + std::countr_zero(members);
        if (count == kernels::Triangles::capacity) flush();
      }
    }
    flush();
  }

  // For ids that follow one another.
  template <class Use>
  void feed_run(const Drawable& drawable, uint32_t first, size_t count, const Use& use) {
    drawable_ = &drawable;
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
    const ClippedPolygon polygon = clip(triangle, make_frustum(list_.view, -reach, reach), drawable_->sections);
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
  kernels::Triangles whole_, pieces_;
};

}  // namespace farframe
