#include "renderer/visibility/kernels.h"

#include <bit>
#include <cmath>

// The triangles are too small to fill more than eight lanes.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/visibility/kernels.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace farframe::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, widest_vector> floats;
constexpr hn::RebindToSigned<decltype(floats)> integers;
using Floats = hn::Vec<decltype(floats)>;
using hn::Add, hn::Sub, hn::Mul, hn::Div, hn::Min, hn::Max, hn::Load, hn::Store, hn::IfThenElse;

HWY_INLINE Floats all(float value) {
  return hn::Set(floats, value);
}

void place(const Drawable& drawable, Triangles& t) {
  const Mesh& mesh = *drawable.mesh;
  const glm::vec3* positions = mesh.positions.data();
  const uint32_t* indices = mesh.indices.empty() ? nullptr : mesh.indices.data();
  for (size_t i = 0; i < t.count; ++i) {
    const size_t first = size_t{3} * (t.id[i] - drawable.first_id);
    HWY_UNROLL(3)
    for (size_t corner = 0; corner < 3; ++corner) {
      const glm::vec3& position = positions[indices ? indices[first + corner] : first + corner];
      t.corners[corner][0][i] = position.x;
      t.corners[corner][1][i] = position.y;
      t.corners[corner][2][i] = position.z;
    }
  }
  const glm::mat3 m = drawable.linear;
  const glm::vec3 pivot = drawable.pivot, offset = drawable.offset;
  for (auto& corner : t.corners) {
    for (size_t i = 0; i < t.count; i += hn::Lanes(floats)) {
      const Floats x = Sub(Load(floats, corner[0] + i), all(pivot.x));
      const Floats y = Sub(Load(floats, corner[1] + i), all(pivot.y));
      const Floats z = Sub(Load(floats, corner[2] + i), all(pivot.z));
      HWY_UNROLL(3)
      for (int axis = 0; axis < 3; ++axis) {
        const Floats turned = Add(Add(Mul(x, all(m[0][axis])), Mul(y, all(m[1][axis]))), Mul(z, all(m[2][axis])));
        Store(Add(turned, all(offset[axis])), floats, corner[axis] + i);
      }
    }
  }
}

// Returns the corners' distances along the view axis.
HWY_INLINE Floats project(const View& view, const float (&corner)[3][Triangles::capacity], size_t i, Floats& x,
                          Floats& y, Floats& depth) {
  const Floats distance = hn::Neg(Load(floats, corner[2] + i));
  const Floats shrink = view.perspective ? Div(all(1), distance) : all(1);
  x = Add(all(view.center.x), Mul(Mul(Load(floats, corner[0] + i), shrink), all(view.focal.x)));
  y = Add(all(view.center.y), Mul(Mul(Load(floats, corner[1] + i), shrink), all(view.focal.y)));
  depth = view.perspective ? shrink : hn::Neg(distance);
  return distance;
}

// Stores the pixels from `first` to `last` that have a sample between `low` and `high`, and says where there are any.
// Along either axis, samples lie evenly, `samples` to a pixel.
HWY_INLINE auto store_range(Floats low, Floats high, int samples, float phase, int first, int last, int32_t* from,
                            int32_t* to) {
  const auto count = static_cast<float>(samples);
  const Floats lowest = Max(hn::Ceil(Mul(Sub(low, all(phase + 1e-3f)), all(count))), all(first * count));
  const Floats highest = Min(hn::Floor(Mul(Sub(high, all(phase - 1e-3f)), all(count))), all((last + 1) * count - 1));
  Store(hn::ConvertTo(integers, Mul(lowest, all(1 / count))), integers, from);
  Store(hn::ConvertTo(integers, Mul(highest, all(1 / count))), integers, to);
  return hn::Le(lowest, highest);
}

// Widens a range of x and a nearest depth by the part of an edge that lies between two heights.
HWY_INLINE void add_edge(Floats x0, Floats y0, Floats z0, Floats x1, Floats y1, Floats z1, Floats from, Floats to,
                         Floats& low, Floats& high, Floats& nearest) {
  const Floats top = Max(Min(y0, y1), from), bottom = Min(Max(y0, y1), to);
  // A level edge is covered by the ends of the other two.
  const auto counts = hn::And(hn::Le(top, bottom), hn::Gt(hn::Abs(Sub(y1, y0)), all(0)));
  const Floats per_rise = Div(all(1), Sub(y1, y0)), a = Mul(Sub(top, y0), per_rise), b = Mul(Sub(bottom, y0), per_rise);
  const Floats xa = Mul(a, Sub(x1, x0)), xb = Mul(b, Sub(x1, x0));
  low = IfThenElse(counts, Min(low, Add(x0, Min(xa, xb))), low);
  high = IfThenElse(counts, Max(high, Add(x0, Max(xa, xb))), high);
  nearest = IfThenElse(counts, Max(nearest, Add(z0, Max(Mul(a, Sub(z1, z0)), Mul(b, Sub(z1, z0))))), nearest);
}

void set_up(const DrawList& list, Cull cull, Rows rows, float slack, bool is_clipped, Triangles& t) {
  const View view = list.view;
  const int samples = list.samples;
  const glm::vec2 phase(sample_position(samples / 2, samples).x, sample_position(0, samples).y);
  const Floats if_positive = all(cull == Cull::clockwise ? Triangles::dropped : Triangles::clockwise);
  const Floats if_negative = all(cull == Cull::counter_clockwise ? Triangles::dropped : Triangles::counter_clockwise);
  for (size_t i = 0; i < t.count; i += hn::Lanes(floats)) {
    Floats x0, y0, z0, x1, y1, z1, x2, y2, z2;
    const Floats d0 = project(view, t.corners[0], i, x0, y0, z0), d1 = project(view, t.corners[1], i, x1, y1, z1),
                 d2 = project(view, t.corners[2], i, x2, y2, z2);
    const Floats ax = Sub(x1, x0), ay = Sub(y1, y0), az = Sub(z1, z0), bx = Sub(x2, x0), by = Sub(y2, y0),
                 bz = Sub(z2, z0);
    // Rows run down, so a positive area is clockwise.
    const Floats area = Sub(Mul(ax, by), Mul(ay, bx)), per_area = Div(all(1), area);
    const auto positive = hn::Gt(area, all(0));
    Store(x0, floats, t.x[0] + i);
    Store(y0, floats, t.y[0] + i);
    Store(IfThenElse(positive, x1, x2), floats, t.x[1] + i);
    Store(IfThenElse(positive, y1, y2), floats, t.y[1] + i);
    Store(IfThenElse(positive, x2, x1), floats, t.x[2] + i);
    Store(IfThenElse(positive, y2, y1), floats, t.y[2] + i);

    const Floats dx = Mul(Sub(Mul(az, by), Mul(bz, ay)), per_area), dy = Mul(Sub(Mul(bz, ax), Mul(az, bx)), per_area);
    Store(slack > 0 ? Sub(z0, Mul(Max(hn::Abs(dx), hn::Abs(dy)), all(slack))) : z0, floats, t.depth + i);
    Store(dx, floats, t.depth_dx + i);
    Store(dy, floats, t.depth_dy + i);

    Floats left = Min(x0, Min(x1, x2)), right = Max(x0, Max(x1, x2)), nearest = Max(z0, Max(z1, z2));
    const Floats top = Min(y0, Min(y1, y2)), bottom = Max(y0, Max(y1, y2));
    const Floats reach = Max(Max(hn::Neg(left), right), Max(hn::Neg(top), bottom));
    const Floats from = all(static_cast<float>(rows.top)), to = all(static_cast<float>(rows.top + rows.count));
    // What matters of a triangle that runs far past the rows is the part within them.
    const auto overruns = hn::Gt(Max(Sub(from, top), Sub(bottom, to)), all(4));
    if (!hn::AllFalse(floats, overruns)) {
      Floats low = all(INFINITY), high = all(-INFINITY), front = all(-INFINITY);
      add_edge(x0, y0, z0, x1, y1, z1, from, to, low, high, front);
      add_edge(x1, y1, z1, x2, y2, z2, from, to, low, high, front);
      add_edge(x2, y2, z2, x0, y0, z0, from, to, low, high, front);
      left = IfThenElse(overruns, Max(left, Sub(low, all(0.02f))), left);
      right = IfThenElse(overruns, Min(right, Add(high, all(0.02f))), right);
      nearest = IfThenElse(overruns, front, nearest);
    }
    Store(nearest, floats, t.nearest + i);
    const auto has_columns = store_range(left, right, samples, phase.x, 0, view.width - 1, t.left + i, t.right + i);
    const auto has_rows =
        store_range(top, bottom, samples, phase.y, rows.top, rows.top + rows.count - 1, t.top + i, t.bottom + i);
    // The test of the area also drops NaN.
    const auto is_drawn = hn::And(hn::And(has_columns, has_rows), hn::Gt(hn::Abs(area), all(0)));
    Floats state = hn::IfThenElseZero(is_drawn, IfThenElse(positive, if_positive, if_negative));
    if (!is_clipped) {
      const auto crosses = hn::Or(hn::Lt(Min(d0, Min(d1, d2)), all(view.near)), hn::Gt(reach, all(guard_band)));
      const auto is_ahead = hn::Ge(Max(d0, Max(d1, d2)), all(view.near));
      state = hn::IfThenElseZero(is_ahead, IfThenElse(crosses, all(Triangles::needs_clipping), state));
    }
    Store(hn::ConvertTo(integers, state), integers, t.state + i);
  }
}

// The columns where each line of samples crosses a large triangle. Most lines miss a long, thin one altogether.
class LineSpans {
 public:
  LineSpans(const Triangles& t, size_t i, const Target& target) : samples_(target.samples) {
    constexpr float margin = 0.02f;
    float slopes[3], low_gate[3], high_gate[3];
    for (size_t edge = 0; edge < 3; ++edge) {
      const size_t next = (edge + 1) % 3;
      const float rise = t.y[next][i] - t.y[edge][i];
      // Going clockwise, an edge that rises is on the left. A gate of infinity leaves an edge out.
      slopes[edge] = std::abs(rise) > 1e-3f ? (t.x[next][i] - t.x[edge][i]) / rise : 0;
      low_gate[edge] = rise < -1e-3f ? margin : INFINITY;
      high_gate[edge] = rise > 1e-3f ? margin : INFINITY;
    }
    const size_t count = (t.bottom[i] - t.top[i] + 1) * samples_;
    for (size_t line = 0; line < count; line += hn::Lanes(floats)) {
      const size_t phase = line % widest_vector, row = t.top[i] + (samples_ == 1 ? line - phase : (line - phase) / 4);
      const Floats y = Add(all(static_cast<float>(row)), hn::LoadU(floats, target.line_y + phase));
      const Floats offset = hn::LoadU(floats, target.line_x + phase);
      Floats low = all(static_cast<float>(t.left[i])), high = all(static_cast<float>(t.right[i]));
      HWY_UNROLL(3)
      for (size_t edge = 0; edge < 3; ++edge) {
        const Floats x = Add(Sub(all(t.x[edge][i]), offset), Mul(Sub(y, all(t.y[edge][i])), all(slopes[edge])));
        low = Max(low, Sub(x, all(low_gate[edge])));
        high = Min(high, Add(x, all(high_gate[edge])));
      }
      low = hn::Ceil(low);
      const auto is_hit = hn::Le(low, high);
      Store(hn::ConvertTo(integers, IfThenElse(is_hit, low, all(guard_band))), integers, lefts_ + line);
      Store(hn::ConvertTo(integers, hn::IfThenElseZero(is_hit, high)), integers, rights_ + line);
      uint8_t bits[8] = {};
      hn::StoreMaskBits(floats, is_hit, bits);
      hits_ |= uint64_t{bits[0]} << line;
    }
    hits_ &= UINT64_MAX >> (64 - count);
  }

  // The next row that is hit, counted from the triangle's top.
  bool next(int& row, int& left, int& right) {
    if (hits_ == 0) return false;
    row = std::countr_zero(hits_);
    if (samples_ == 1) {
      left = lefts_[row];
      right = rights_[row];
      hits_ &= hits_ - 1;
      return true;
    }
    const int32_t *lefts = lefts_ + (row & ~3), *rights = rights_ + (row & ~3);
    left = std::min(std::min(lefts[0], lefts[1]), std::min(lefts[2], lefts[3]));
    right = std::max(std::max(rights[0], rights[1]), std::max(rights[2], rights[3]));
    hits_ &= ~(uint64_t{15} << (row & ~3));
    row /= 4;
    return true;
  }

 private:
  static_assert(Band::most_rows * 4 <= 64);
  alignas(64) int32_t lefts_[64], rights_[64];
  uint64_t hits_ = 0;
  size_t samples_;
};

HWY_INLINE bool is_hidden(const Triangles& t, size_t i, const Target& target) {
  const size_t columns = target.width / block_size + 1;
  const unsigned last_row = static_cast<unsigned>(t.bottom[i] - target.rows.top) / block_size;
  const unsigned first = static_cast<unsigned>(t.left[i]) / block_size,
                 last = static_cast<unsigned>(t.right[i]) / block_size;
  const float* top = target.block_depths + static_cast<unsigned>(t.top[i] - target.rows.top) / block_size * columns;
  const float* bottom = target.block_depths + last_row * columns;
  // The four corners are all of a small triangle's blocks, and cost no branch.
  if (t.nearest[i] >= std::min(std::min(top[first], top[last]), std::min(bottom[first], bottom[last]))) return false;
  if (last - first <= 1 && bottom <= top + columns) return true;
  for (const float* row = top; row <= bottom; row += columns) {
    if (t.nearest[i] >= *std::min_element(row + first, row + last + 1)) return false;
  }
  return true;
}

void add_layers(const Target& target, int row, size_t first_sample, unsigned covered, uint32_t id) {
  while (covered != 0) {
    const size_t sample = first_sample + std::countr_zero(covered), x = sample / target.samples;
    const unsigned pixel_bits =
        ((1u << target.samples) - 1) << (x * target.samples - first_sample + widest_vector) >> widest_vector;
    const unsigned mask =
        (covered & pixel_bits) << widest_vector >> (x * target.samples - first_sample + widest_vector);
    if (x < static_cast<size_t>(target.width)) {
      target.layers->push_back({static_cast<uint32_t>((row - target.rows.top) * target.width + x), mask, id});
    }
    covered &= ~pixel_bits;
  }
}

template <Step::Kind kind>
HWY_INLINE void draw_span(const Triangles& t, size_t i, const Target& target, int row, int left, int right) {
  using Step::Kind::nearest, Step::Kind::cover, Step::Kind::layers, Step::Kind::cover_layers;
  const size_t lanes = hn::Lanes(floats), samples = target.samples;
  const Floats x0 = all(t.x[0][i]), x1 = all(t.x[1][i]), x2 = all(t.x[2][i]);
  const Floats y0 = all(t.y[0][i]), y1 = all(t.y[1][i]), y2 = all(t.y[2][i]);
  const auto id = hn::Set(integers, static_cast<int32_t>(t.id[i]));
  const size_t start = (row - target.rows.top) * target.stride, end = (right + 1) * samples;
  for (size_t sample = left * samples & ~(lanes - 1); sample < end; sample += lanes) {
    const Floats x = hn::LoadU(floats, target.sample_x + sample);
    const Floats y = Add(all(static_cast<float>(row)), hn::LoadU(floats, target.sample_y + sample % widest_vector));
    const Floats ax = Sub(x0, x), ay = Sub(y0, y), bx = Sub(x1, x), by = Sub(y1, y), cx = Sub(x2, x), cy = Sub(y2, y);
    // Written this way, an edge's value for the triangle on its other side is exactly the negative, so no sample
    // falls between the two (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
    const Floats ab = Sub(Mul(ax, by), Mul(ay, bx)), bc = Sub(Mul(bx, cy), Mul(by, cx)),
                 ca = Sub(Mul(cx, ay), Mul(cy, ax));
    auto covered = hn::Ge(Min(ab, Min(bc, ca)), all(0));
    const Floats depth =
        Min(all(t.nearest[i]), Sub(all(t.depth[i]), Add(Mul(ax, all(t.depth_dx[i])), Mul(ay, all(t.depth_dy[i])))));
    float* depths = target.depths + start + sample;
    auto* ids = reinterpret_cast<int32_t*>(target.ids + start + sample);
    const Floats old_depth = hn::LoadU(floats, depths);
    if constexpr (kind == nearest) {
      const auto is_later = hn::RebindMask(floats, hn::Gt(id, hn::LoadU(integers, ids)));
      covered = hn::And(covered, hn::Or(hn::Gt(depth, old_depth), hn::And(hn::Eq(depth, old_depth), is_later)));
    } else if constexpr (kind == Step::Kind::depth || kind == layers) {
      covered = hn::And(covered, hn::Ge(depth, old_depth));
    } else {
      covered = hn::And(covered, hn::Ge(depth, all(target.farthest)));
    }
    if constexpr (kind == nearest || kind == Step::Kind::depth)
      hn::StoreU(IfThenElse(covered, depth, old_depth), floats, depths);
    if constexpr (kind == nearest) {
      hn::StoreU(IfThenElse(hn::RebindMask(integers, covered), id, hn::LoadU(integers, ids)), integers, ids);
    } else if constexpr (kind == cover) {
      hn::StoreU(Max(hn::IfThenElseZero(hn::RebindMask(integers, covered), id), hn::LoadU(integers, ids)), integers,
                 ids);
    } else if constexpr (kind == layers || kind == cover_layers) {
      uint8_t bits[8] = {};
      hn::StoreMaskBits(floats, covered, bits);
      add_layers(target, row, sample, bits[0], t.id[i]);
    }
  }
}

template <Step::Kind kind>
void rasterize_as(const Triangles& __restrict t, const Target& shared_target) {
  const Target target = shared_target;
  // Listing the survivors first turns branches that are hard to predict into arithmetic.
  uint8_t drawn[Triangles::capacity];
  size_t count = 0;
  for (size_t i = 0; i < t.count; ++i) {
    drawn[count] = static_cast<uint8_t>(i);
    const bool is_drawn = t.state[i] == Triangles::clockwise || t.state[i] == Triangles::counter_clockwise;
    count += is_drawn && !(target.block_depths && is_hidden(t, i, target));
  }
  for (const size_t i : std::span(drawn, count)) {
    int left = t.left[i], right = t.right[i];
    const int top = t.top[i], bottom = t.bottom[i];
    if ((bottom - top + 1) * ((right - left) * target.samples + 8) <= 80) {
      for (int row = top; row <= bottom; ++row) draw_span<kind>(t, i, target, row, left, right);
      continue;
    }
    LineSpans spans(t, i, target);
    for (int row = 0; spans.next(row, left, right);) draw_span<kind>(t, i, target, top + row, left, right);
  }
}

void rasterize(const Triangles& triangles, const Target& target) {
  switch (target.kind) {
    using enum Step::Kind;
    case nearest:
      return rasterize_as<nearest>(triangles, target);
    case depth:
      return rasterize_as<depth>(triangles, target);
    case cover:
      return rasterize_as<cover>(triangles, target);
    case layers:
      return rasterize_as<layers>(triangles, target);
    case cover_layers:
      return rasterize_as<cover_layers>(triangles, target);
  }
}

void find_block_depths(const Target& target, int left, int right, float* blocks) {
  const hn::CappedTag<float, block_size> narrow;
  const size_t block_samples = block_size * target.samples;
  for (int top = 0; top < target.rows.count; top += block_size, blocks += target.width / block_size + 1) {
    for (int block = left / block_size; block * block_size < right; ++block) {
      auto farthest = hn::Set(narrow, INFINITY);
      for (int row = top; row < std::min(top + block_size, target.rows.count); ++row) {
        const float* depths = target.depths + row * target.stride + block * block_samples;
        for (size_t i = 0; i < block_samples; i += hn::Lanes(narrow))
          farthest = Min(farthest, hn::LoadU(narrow, depths + i));
      }
      blocks[block] = hn::GetLane(hn::MinOfLanes(narrow, farthest));
    }
  }
}

}  // namespace farframe::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe::kernels {

HWY_EXPORT(place);
HWY_EXPORT(set_up);
HWY_EXPORT(rasterize);
HWY_EXPORT(find_block_depths);

float depth_at(const View& view, float distance) {
  return view.perspective ? 1 / distance : -distance;
}

void place(const Drawable& drawable, Triangles& triangles) {
  HWY_DYNAMIC_DISPATCH(place)(drawable, triangles);
}

void set_up(const DrawList& list, Cull cull, Rows rows, float slack, bool is_clipped, Triangles& triangles) {
  HWY_DYNAMIC_DISPATCH(set_up)(list, cull, rows, slack, is_clipped, triangles);
}

void rasterize(const Triangles& triangles, const Target& target) {
  HWY_DYNAMIC_DISPATCH(rasterize)(triangles, target);
}

void find_block_depths(const Target& target, int left, int right, float* blocks) {
  HWY_DYNAMIC_DISPATCH(find_block_depths)(target, left, right, blocks);
}

}  // namespace farframe::kernels
#endif
