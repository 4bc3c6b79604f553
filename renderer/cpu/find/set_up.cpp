#include "renderer/cpu/find/kernels.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/find/set_up.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

using kernels::Triangles;

struct Projected {
  Floats x, y, depth;
  Floats distance;  // Along the view axis.
};

HWY_INLINE void place_triangles(const Drawable& drawable, Triangles& t) {
  const Mesh& mesh = *drawable.mesh;
  const glm::vec3* positions = mesh.positions.data();
  const uint32_t* indices = mesh.indices.empty() ? nullptr : mesh.indices.data();
  const Matrices linear{all(drawable.linear[0]), all(drawable.linear[1]), all(drawable.linear[2])};
  const Vectors pivot = all(drawable.pivot), offset = all(drawable.offset);
  const size_t count = t.count;
  const uint32_t first_id = drawable.first_id;
  for (size_t i = count; i % width != 0; ++i) t.id[i] = first_id;
  const auto place_from = [&](const auto& vertex_at) {
    for (size_t i = 0; i < count; i += width) {
      size_t firsts[width];
      HWY_UNROLL(8)
      for (size_t lane = 0; lane < width; ++lane) firsts[lane] = size_t{3} * (t.id[i + lane] - first_id);
      HWY_UNROLL(3)
      for (size_t corner = 0; corner < 3; ++corner) {
        const Vectors own = gather([&](size_t lane) { return positions + vertex_at(firsts[lane] + corner); }).xyz;
        const Vectors placed = linear * (own - pivot) + offset;
        write(t.corners[corner][0] + i, placed.x);
        write(t.corners[corner][1] + i, placed.y);
        write(t.corners[corner][2] + i, placed.z);
      }
    }
  };
  if (indices) return place_from([indices](size_t corner) { return indices[corner]; });
  place_from([](size_t corner) { return corner; });
}

HWY_INLINE Projected project(const View& view, const float (&corner)[3][Triangles::capacity], size_t i) {
  const Floats distance = -read(corner[2] + i), shrink = view.perspective ? 1 / distance : all(1);
  return {view.center.x + read(corner[0] + i) * shrink * view.focal.x,
          view.center.y + read(corner[1] + i) * shrink * view.focal.y, view.perspective ? shrink : -distance, distance};
}

// Stores the pixels from `first` to `last` that have a sample between `low` and `high`, and says where there are any.
// Along either axis, samples lie evenly, `samples` to a pixel.
HWY_INLINE Mask store_range(Floats low, Floats high, int samples, float phase, int first, int last, int32_t* from,
                            int32_t* to) {
  const auto count = static_cast<float>(samples);
  const Floats least = max(ceil((low - (phase + 1e-3f)) * count), all(static_cast<float>(first * samples)));
  const Floats most = min(floor((high - (phase - 1e-3f)) * count), all(static_cast<float>((last + 1) * samples - 1)));
  write(from, whole(least * (1 / count)));
  write(to, whole(most * (1 / count)));
  return least <= most;
}

// The part of a triangle that lies between two heights.
struct Slice {
  HWY_INLINE void add_edge(const Projected& a, const Projected& b) {
    const Floats top = max(min(a.y, b.y), from), bottom = min(max(a.y, b.y), to);
    // A level edge is covered by the ends of the other two.
    const Mask counts = (top <= bottom) & (abs(b.y - a.y) > 0);
    const Floats per_rise = 1 / (b.y - a.y), start = (top - a.y) * per_rise, end = (bottom - a.y) * per_rise;
    const Floats run = b.x - a.x, climb = b.depth - a.depth;
    left = counts ? min(left, a.x + min(start * run, end * run)) : left;
    right = counts ? max(right, a.x + max(start * run, end * run)) : right;
    nearest = counts ? max(nearest, a.depth + max(start * climb, end * climb)) : nearest;
  }

  Floats from, to, left, right, nearest;
};

HWY_INLINE void store_shape(const Projected& a, const Projected& b, const Projected& c, Floats area, Floats slope_bias,
                            Floats offset, size_t i, Triangles& t) {
  const Mask is_clockwise = area > 0;
  write(t.x[0] + i, a.x);
  write(t.y[0] + i, a.y);
  write(t.x[1] + i, is_clockwise ? b.x : c.x);
  write(t.y[1] + i, is_clockwise ? b.y : c.y);
  write(t.x[2] + i, is_clockwise ? c.x : b.x);
  write(t.y[2] + i, is_clockwise ? c.y : b.y);
  const Floats per_area = 1 / area, to_b = b.depth - a.depth, to_c = c.depth - a.depth;
  const Floats dx = (to_b * (c.y - a.y) - to_c * (b.y - a.y)) * per_area,
               dy = (to_c * (b.x - a.x) - to_b * (c.x - a.x)) * per_area;
  write(t.depth + i, slope_bias > 0 ? a.depth - max(abs(dx), abs(dy)) * slope_bias - offset : a.depth);
  write(t.depth_dx + i, dx);
  write(t.depth_dy + i, dy);
}

HWY_FLATTEN void set_up_triangles(const DrawList& list, const Drawable& drawable, const kernels::SetUp& given,
                                  Triangles& t) {
  const kernels::SetUp how = given;
  if (!t.are_pieces) place_triangles(drawable, t);
  const View view = list.view;
  // The four samples and the centre all lie on a grid of eighths.
  const int samples = list.with_centres ? 8 : list.samples, last_row = how.rows.top + how.rows.count - 1;
  const glm::vec2 phase = sample_position(0, 1) - (list.with_centres ? 0.5f : list.samples == 4 ? 0.375f : 0);
  const Mask if_positive =
      Mask{} + int{drawable.culled == Winding::clockwise ? Triangles::dropped : Triangles::clockwise};
  const Mask if_negative =
      Mask{} + int{drawable.culled == Winding::counter_clockwise ? Triangles::dropped : Triangles::counter_clockwise};
  const float biased_sign = drawable.biased == Winding::none ? 0.f : drawable.biased == Winding::clockwise ? 1.f : -1.f;
  // An orthographic depth may be near 0, but rounds as the scene's other coordinates do, which are near 1.
  const float least_depth = view.perspective ? 0 : 1;
  const Floats from = all(static_cast<float>(how.rows.top)), to = all(static_cast<float>(last_row + 1));
  Mask any_crosses{};
  for (size_t i = 0, count = t.count; i < count; i += width) {
    const Projected a = project(view, t.corners[0], i), b = project(view, t.corners[1], i),
                    c = project(view, t.corners[2], i);
    // Rows run down, so a positive area is clockwise.
    const Floats area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    Floats left = min(a.x, min(b.x, c.x)), right = max(a.x, max(b.x, c.x));
    Floats nearest = max(a.depth, max(b.depth, c.depth));
    const Mask is_biased = area * biased_sign > 0;
    const Floats offset =
        is_biased ? max(abs(nearest), all(least_depth)) * back_face_bias::fraction_of_depth : Floats{};
    if (how.with_shapes)
      store_shape(a, b, c, area, how.slope_bias + (is_biased ? all(back_face_bias::pixels_of_slope) : Floats{}), offset,
                  i, t);
    const Floats top = min(a.y, min(b.y, c.y)), bottom = max(a.y, max(b.y, c.y));
    const Floats reach = max(max(-left, right), max(-top, bottom));
    // What matters of a triangle that runs far past the rows is the part within them.
    if (const Mask overruns = max(from - top, bottom - to) > 4; bits(overruns) != 0) {
      Slice slice{from, to, all(INFINITY), all(-INFINITY), all(-INFINITY)};
      slice.add_edge(a, b);
      slice.add_edge(b, c);
      slice.add_edge(c, a);
      left = overruns ? max(left, slice.left - 0.02f) : left;
      right = overruns ? min(right, slice.right + 0.02f) : right;
      nearest = overruns ? slice.nearest : nearest;
    }
    write(t.nearest + i, nearest - offset);
    // The test of the area also drops NaN.
    const Mask is_drawn = store_range(left, right, samples, phase.x, 0, view.width - 1, t.left + i, t.right + i) &
                          store_range(top, bottom, samples, phase.y, how.rows.top, last_row, t.top + i, t.bottom + i) &
                          (abs(area) > 0);
    Mask state = is_drawn & (area > 0 ? if_positive : if_negative);
    if (!t.are_pieces) {
      Mask crosses = (min(a.distance, min(b.distance, c.distance)) < view.near) | (reach > kernels::guard_band);
      Mask is_ahead = max(a.distance, max(b.distance, c.distance)) >= view.near;
      for (const glm::vec4 plane : drawable.sections) {
        const auto is_left = [&](const float(&corner)[3][Triangles::capacity]) {
          return read(corner[0] + i) * plane.x + read(corner[1] + i) * plane.y + read(corner[2] + i) * plane.z >=
                 -plane.w;
        };
        const Mask first = is_left(t.corners[0]), second = is_left(t.corners[1]), third = is_left(t.corners[2]);
        is_ahead &= first | second | third;
        crosses |= is_drawn & ~(first & second & third);
      }
      any_crosses |= crosses & is_ahead;
      state = is_ahead & (crosses ? Mask{} + int{Triangles::needs_clipping} : state);
    }
    write(t.state + i, state);
  }
  t.any_need_clipping = bits(any_crosses) != 0;
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(set_up_triangles);

void kernels::set_up(const DrawList& list, const Drawable& drawable, const SetUp& how, Triangles& triangles) {
  HWY_DYNAMIC_DISPATCH(set_up_triangles)(list, drawable, how, triangles);
}

}  // namespace farframe
#endif
