#include "renderer/cpu/gather/stroke_fragments.h"

#include "renderer/plan/eye_dome.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/gather/stroke_fragments.cpp"
#include "base/simd/wide_targets.h"
// After that, which it builds on.
#include "renderer/cpu/find/seen_strokes.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

// The fragments of a batch that are on strokes, packed together.
struct StrokeFragments {
  uint32_t indices[Fragments::room];  // In the batch.
  uint32_t ids[Fragments::room], drawables[Fragments::room];
  float x[Fragments::room], y[Fragments::room];
};

HWY_INLINE Floats eye_dome_shades(const EyeDome& dome, const End& point, Floats distance) {
  const auto step = [&](Floats place, int axis) {
    return whole(min(max(place * dome.per_spacing - dome.corner[axis], all(1)), all(dome.size[axis] - 2.f)));
  };
  const Mask cells = step(point.y, 1) * dome.size.x + step(point.x, 0);
  const Floats cell_width = dome.cell_width * (dome.is_perspective ? distance : all(1));
  // Points on the nearest surface share their cell's shade, or the grid would show.
  const Mask is_level = abs(distance - look_up(dome.nearest.data(), cells)) <= 5 * cell_width;
  Floats shades = look_up(dome.shades.data(), cells);
  for (unsigned behind = bits(~is_level); behind != 0; behind &= behind - 1) {
    const int lane = std::countr_zero(behind);
    shades[lane] = dome.shade_at(cells[lane], distance[lane]);
  }
  return shades;
}

// For some fragments of one drawable that follow one another.
class StrokeInterpolator {
 public:
  HWY_INLINE StrokeInterpolator(Fragments& fragments, const StrokeFragments& found, size_t begin, size_t end)
      : fragments_(fragments),
        found_(found),
        view_(fragments.table.frame().list.view),
        record_(fragments.table[found.drawables[begin]]),
        mesh_(*record_.drawable->mesh),
        strokes_(*record_.drawable->strokes),
        begin_(begin),
        end_(end) {
    // The last vector is filled up with the last stroke. The waits for a large mesh's memory overlap.
    for (size_t i = 0; i < (end - begin + width - 1) / width * width; ++i) {
      const size_t first = size_t{strokes_.corners} * (found.ids[std::min(begin + i, end - 1)] - record_.first_id);
      for (size_t corner = 0; corner < strokes_.corners; ++corner) {
        const uint32_t vertex = vertices_[corner][i] = strokes_.vertex_at(first + corner);
        __builtin_prefetch(positions_[corner][i] = strokes_.position_at(mesh_, first + corner));
        if (!mesh_.colors.empty()) __builtin_prefetch(&mesh_.colors[vertex]);
        if (record_.normals) __builtin_prefetch(record_.normals + vertex);
      }
    }
    fragments.any_colors_or_uvs |= record_.has_colors_or_uvs;
  }

  HWY_INLINE void run() {
    for (at_ = 0; begin_ + at_ < end_; at_ += width) interpolate();
  }

 private:
  HWY_INLINE void interpolate() {
    const Floats x = read(found_.x + begin_ + at_), y = read(found_.y + begin_ + at_);
    End a;
    Floats depth = strokes_.are_lines() ? find_on_lines(x, y, a) : find_on_points(a);
    const Floats own_distance = view_.perspective ? 1 / depth : -depth;
    lift(depth, view_);
    const Floats distance = view_.perspective ? 1 / depth : -depth, reach = view_.perspective ? distance : all(1);
    const Vectors position{(x - view_.center.x) * (1 / view_.focal.x) * reach,
                           (y - view_.center.y) * (1 / view_.focal.y) * reach, -distance};
    output(position_attribute, position, Floats{});

    Vectors normal{Floats{}, Floats{}, all(1)};
    if (record_.normals) {
      const glm::mat3& turn = record_.surface->normal_matrix;
      normal = unit(Matrices{all(turn[0]), all(turn[1]), all(turn[2])} * blend(record_.normals).xyz, normal);
      // Like a surface, it is lit on the side that is seen.
      normal = normal * sign(view_.perspective ? -dot(normal, position) : normal.z);
    }
    output(normal_attribute, normal, Floats{});
    if (record_.group->has_point_colors)
      output_colors(strokes_.eye_dome ? eye_dome_shades(*strokes_.eye_dome, a, own_distance) : all(1));
    for (size_t set = 0; set < mesh_.uvs.size(); ++set) {
      if (record_.group->uses_uvs[set]) output_uvs(set);
    }
    if (!record_.group->tangent_uv_set) return;
    // A stroke has no breadth to map a texture across, so any direction in its plane will do.
    output(tangent_attribute, unit({normal.z, Floats{}, -normal.x}, all(glm::vec3(1, 0, 0))), all(1));
  }

  // These two return the depth.
  HWY_INLINE Floats find_on_points(End& point) {
    see_points(view_, *record_.drawable, positions_[0] + at_, point);
    share_ = share_per_pixel_ = Floats{};
    return point.depth;
  }

  HWY_INLINE Floats find_on_lines(Floats x, Floats y, End& a) {
    End b;
    see_lines(view_, *record_.drawable, positions_[0] + at_, positions_[1] + at_, a, b);
    const Floats dx = b.x - a.x, dy = b.y - a.y, squared = dx * dx + dy * dy;
    const Floats per_squared = squared > 1e-12f ? 1 / squared : Floats{};
    const Floats seen = min(max(((x - a.x) * dx + (y - a.y) * dy) * per_squared, Floats{}), all(1));
    const Floats depth = a.depth * (1 - seen) + b.depth * seen, part = b.share - a.share;
    // In perspective, the far half of a line takes less than half of its length in the picture.
    const Floats first = view_.perspective ? a.depth / depth : all(1),
                 second = view_.perspective ? b.depth / depth : all(1);
    share_ = a.share + part * seen * second;
    share_per_pixel_ = part * first * second * sqrt(per_squared);
    return depth;
  }

  template <class T>
  HWY_INLINE Vectors4 at_corner(const T* values, size_t corner) const {
    return gather([&](size_t lane) { return values + vertices_[corner][at_ + lane]; });
  }

  template <class T>
  HWY_INLINE Vectors4 blend(const T* values) const {
    const Vectors4 a = at_corner(values, 0);
    if (!strokes_.are_lines()) return a;
    const Vectors4 b = at_corner(values, 1);
    return {a.xyz + (b.xyz - a.xyz) * share_, a.w + (b.w - a.w) * share_};
  }

  HWY_INLINE void output_colors(Floats shade) const {
    const Color& tint = record_.surface->tint;
    if (mesh_.colors.empty()) return output(color_attribute, all(glm::vec3(tint)) * shade, all(tint.a));
    const auto [color, alpha] = blend(mesh_.colors.data());
    output(color_attribute, {color.x * tint.r, color.y * tint.g, color.z * tint.b}, alpha * tint.a);
  }

  HWY_INLINE void output_uvs(size_t set) const {
    const glm::vec2* uvs = mesh_.uvs[set].data();
    const Vectors start = at_corner(uvs, 0).xyz, end = at_corner(uvs, strokes_.corners - 1).xyz;
    const Floats du = end.x - start.x, dv = end.y - start.y;
    output(uv0_attribute + set,
           {finite_or_zero(start.x + du * share_), finite_or_zero(start.y + dv * share_),
            finite_or_zero(abs(du) * share_per_pixel_)},
           finite_or_zero(abs(dv) * share_per_pixel_));
  }

  HWY_INLINE void output(size_t attribute, const Vectors& xyz, Floats w) const {
    const uint32_t* indices = found_.indices + begin_ + at_;
    const size_t count = std::min(width, end_ - begin_ - at_);
    const bool are_in_a_row = count == width && indices[width - 1] == indices[0] + width - 1;
    const Floats parts[] = {xyz.x, xyz.y, xyz.z, w};
    HWY_UNROLL(4)
    for (size_t part = 0; part < 4; ++part) {
      float* values = fragments_.values[attribute][part].data();
      if (are_in_a_row) write(values + indices[0], parts[part]);
      for (size_t lane = 0; !are_in_a_row && lane < count; ++lane) values[indices[lane]] = parts[part][lane];
    }
  }

  Floats share_;            // Of the way from the first vertex to the second.
  Floats share_per_pixel_;  // Along the line.
  Fragments& fragments_;
  const StrokeFragments& found_;
  const View view_;
  const DrawableRecord& record_;
  const Mesh& mesh_;
  const Strokes& strokes_;
  size_t begin_, end_, at_ = 0;
  uint32_t vertices_[2][Fragments::room];
  const glm::vec3* positions_[2][Fragments::room];
};

HWY_FLATTEN void interpolate_batch(Fragments& fragments, void (*interpolate_triangles)(Fragments&)) {
  const DrawList& list = fragments.table.frame().list;
  const auto& places = fragments.values[position_attribute];
  StrokeFragments found;
  size_t count = 0;
  uint32_t any_triangle = 0;
  for (uint32_t i = 0, end = fragments.count; i < end;) {
    const uint32_t drawable = list.drawable_of(fragments.ids[i]);
    const DrawableRecord record = fragments.table[drawable];
    const bool is_stroke = record.drawable->strokes != nullptr;
    if (!is_stroke) any_triangle = fragments.ids[i];
    for (; i < end && record.holds(fragments.ids[i]); ++i, count += is_stroke) {
      found.indices[count] = i;
      found.ids[count] = fragments.ids[i];
      found.drawables[count] = drawable;
      found.x[count] = places[0][i];
      found.y[count] = places[1][i];
    }
  }
  write(found.x + count, Floats{});
  write(found.y + count, Floats{});

  fragments.any_colors_or_uvs = false;
  if (any_triangle != 0) {
    // A triangle stands in for the strokes, which are then written over it.
    for (size_t i = 0; i < count; ++i) fragments.ids[found.indices[i]] = any_triangle;
    interpolate_triangles(fragments);
  }
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    for (; end < count && found.drawables[end] == found.drawables[begin]; ++end) {
      fragments.ids[found.indices[end]] = found.ids[end];
      fragments.drawables[found.indices[end]] = found.drawables[end];
    }
    StrokeInterpolator(fragments, found, begin, end).run();
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(interpolate_batch);

void interpolate_with_strokes(Fragments& fragments, void (*interpolate_triangles)(Fragments&)) {
  HWY_DYNAMIC_DISPATCH(interpolate_batch)(fragments, interpolate_triangles);
}

}  // namespace farframe
#endif
