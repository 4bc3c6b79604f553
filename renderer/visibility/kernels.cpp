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
    Store(Max(z0, Max(z1, z2)), floats, t.nearest + i);

    const Floats left = Min(x0, Min(x1, x2)), right = Max(x0, Max(x1, x2));
    const Floats top = Min(y0, Min(y1, y2)), bottom = Max(y0, Max(y1, y2));
    const auto has_columns = store_range(left, right, samples, phase.x, 0, view.width - 1, t.left + i, t.right + i);
    const auto has_rows =
        store_range(top, bottom, samples, phase.y, rows.top, rows.top + rows.count - 1, t.top + i, t.bottom + i);
    // The test of the area also drops NaN.
    const auto is_drawn = hn::And(hn::And(has_columns, has_rows), hn::Gt(hn::Abs(area), all(0)));
    Floats state = hn::IfThenElseZero(is_drawn, IfThenElse(positive, if_positive, if_negative));
    if (!is_clipped) {
      const Floats reach = Max(Max(hn::Neg(left), right), Max(hn::Neg(top), bottom));
      const auto crosses = hn::Or(hn::Lt(Min(d0, Min(d1, d2)), all(view.near)), hn::Gt(reach, all(guard_band)));
      const auto is_ahead = hn::Ge(Max(d0, Max(d1, d2)), all(view.near));
      state = hn::IfThenElseZero(is_ahead, IfThenElse(crosses, all(Triangles::needs_clipping), state));
    }
    Store(hn::ConvertTo(integers, state), integers, t.state + i);
  }
}

// Narrows each row of a wide triangle to the columns that it can touch.
class RowSpans {
 public:
  RowSpans(const Triangles& t, size_t i) {
    for (size_t edge = 0; edge < 3; ++edge) {
      const size_t next = (edge + 1) % 3;
      const float rise = t.y[next][i] - t.y[edge][i];
      edges_[edge] = {t.x[edge][i], t.y[edge][i], (t.x[next][i] - t.x[edge][i]) / rise, rise};
    }
  }

  void narrow(int row, int& left, int& right) const {
    auto low = static_cast<float>(left), high = static_cast<float>(right);
    for (const Edge& edge : edges_) {
      const float above = edge.x + (static_cast<float>(row) - edge.y) * edge.slope;
      const float below = edge.x + (static_cast<float>(row + 1) - edge.y) * edge.slope;
      if (edge.rise < -1e-3f) low = std::max(low, std::min(above, below));
      if (edge.rise > 1e-3f) high = std::min(high, std::max(above, below));
    }
    left = static_cast<int>(std::min(low, guard_band));
    right = static_cast<int>(std::max(high, -1.f));
  }

 private:
  struct Edge {
    float x, y, slope, rise;
  } edges_[3];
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
void rasterize_as(const Triangles& t, const Target& shared_target) {
  using Step::Kind::nearest, Step::Kind::cover, Step::Kind::layers, Step::Kind::cover_layers;
  const Target target = shared_target;
  const size_t lanes = hn::Lanes(floats), samples = target.samples;
  for (size_t i = 0; i < t.count; ++i) {
    if (t.state[i] == Triangles::dropped || t.state[i] == Triangles::needs_clipping) continue;
    if (target.block_depths && is_hidden(t, i, target)) continue;
    const Floats x0 = all(t.x[0][i]), x1 = all(t.x[1][i]), x2 = all(t.x[2][i]);
    const Floats y0 = all(t.y[0][i]), y1 = all(t.y[1][i]), y2 = all(t.y[2][i]);
    const auto id = hn::Set(integers, static_cast<int32_t>(t.id[i]));
    std::optional<RowSpans> spans;
    if ((t.right[i] - t.left[i]) * samples > 4 * widest_vector) spans.emplace(t, i);

    for (int row = t.top[i], last_row = t.bottom[i]; row <= last_row; ++row) {
      int left = t.left[i], right = t.right[i];
      if (spans) spans->narrow(row, left, right);
      const size_t start = (row - target.rows.top) * target.stride, end = (right + 1) * samples;
      for (size_t sample = left * samples & ~(lanes - 1); sample < end; sample += lanes) {
        const Floats x = hn::LoadU(floats, target.sample_x + sample);
        const Floats y = Add(all(static_cast<float>(row)), hn::LoadU(floats, target.sample_y + sample % widest_vector));
        const Floats ax = Sub(x0, x), ay = Sub(y0, y), bx = Sub(x1, x), by = Sub(y1, y), cx = Sub(x2, x),
                     cy = Sub(y2, y);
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
