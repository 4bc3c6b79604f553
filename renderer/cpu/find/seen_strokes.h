// Where strokes lie in the picture, one to a lane. The search and gather both ask this, so they agree.
// Like base/simd/wide.h, it is compiled once for each kind of processor.
#if defined(FARFRAME_SEEN_STROKES_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_SEEN_STROKES_H
#undef FARFRAME_SEEN_STROKES_H
#else
#define FARFRAME_SEEN_STROKES_H
#endif

#include "renderer/cpu/find/seen_line.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

// A point, or one end of what shows of a line.
struct End {
  Floats x, y;
  Floats depth;  // As in kernels::depth_at.
  Floats share;  // Of the way along the whole line.
};

// Returns which lanes are beyond the near plane, and left by the sections.
HWY_INLINE Mask see_points(const View& view, const Drawable& drawable, const glm::vec3* const* positions, End& end) {
  const Matrices linear{all(drawable.linear[0]), all(drawable.linear[1]), all(drawable.linear[2])};
  const Vectors own = gather([&](size_t lane) { return positions[lane]; }).xyz;
  const Vectors placed = linear * (own - all(drawable.pivot)) + all(drawable.offset);
  const Floats shrink = view.perspective ? -1 / placed.z : all(1);
  end.x = view.center.x + placed.x * shrink * view.focal.x;
  end.y = view.center.y + placed.y * shrink * view.focal.y;
  end.depth = view.perspective ? shrink : placed.z;
  end.share = Floats{};
  Mask is_left = -placed.z >= view.near;
  for (const glm::vec4 plane : drawable.sections) is_left &= dot(placed, all(glm::vec3(plane))) >= -plane.w;
  return is_left;
}

// Returns which lanes may show. The few lines that cross the near plane or a section, or reach so far that floats would
// be imprecise, are cut one at a time.
HWY_INLINE Mask see_lines(const View& view, const Drawable& drawable, const glm::vec3* const* starts,
                          const glm::vec3* const* ends, End& a, End& b) {
  const Mask starts_ahead = see_points(view, drawable, starts, a), ends_ahead = see_points(view, drawable, ends, b);
  b.share = all(1);
  // Two planes can each take one end, and leave the middle.
  Mask may_show = drawable.sections.empty() ? starts_ahead | ends_ahead : Mask{} - 1;
  const Mask is_whole = starts_ahead & ends_ahead & (abs(a.x) + abs(a.y) + abs(b.x) + abs(b.y) < kernels::guard_band);
  for (unsigned cut = bits(may_show & ~is_whole); cut != 0; cut &= cut - 1) {
    const int lane = std::countr_zero(cut);
    const Mask is_lane = counting() == static_cast<float>(lane);
    const auto line = cut_to_view(view, drawable.sections, drawable.place(*starts[lane]), drawable.place(*ends[lane]),
                                  drawable.strokes->width);
    if (!line) may_show &= ~is_lane;
    HWY_UNROLL(2)
    for (size_t i = 0; i < 2; ++i) {
      if (!line) break;
      End& end = i == 0 ? a : b;
      end.x = is_lane ? all(line->places[i].x) : end.x;
      end.y = is_lane ? all(line->places[i].y) : end.y;
      end.depth = is_lane ? all(line->depths[i]) : end.depth;
      end.share = is_lane ? all(line->shares[i]) : end.share;
    }
  }
  return may_show;
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
