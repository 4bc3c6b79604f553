#include "renderer/cpu/gather/fragments.h"

#include "renderer/cpu/gather/stroke_fragments.h"

#define FARFRAME_SIXTEEN_LANES
#define HWY_TARGET_INCLUDE "renderer/cpu/gather/fragments.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

// What a lane reads in place of an attribute that its mesh lacks.
constexpr glm::vec3 no_normals[4] = {glm::vec3(0), glm::vec3(0), glm::vec3(0), glm::vec3(0)};
constexpr glm::vec4 zeros(0), ones(1);

// Where each fragment's corners are in its drawable's arrays.
struct Corners {
  uint32_t vertices[3][Fragments::room];
  uint32_t normals[3][Fragments::room];
  bool any_smooth = false;
};

HWY_INLINE const glm::vec3* normals_of(const DrawableRecord& from) {
  return from.normals ? from.normals : from.creased ? from.creased->normals() : no_normals;
}

// Those of a vector's lanes that hold, whose triangles are all one drawable's.
HWY_INLINE void find_corners(const DrawableRecord& from, Mask triangles, Mask holds, size_t first, Corners& corners) {
  const auto store = [&](uint32_t* address, Mask values) { write(address, holds ? values : read<Mask>(address)); };
  const Mask own = triangles * 3;
  Mask vertices[] = {own, own + 1, own + 2}, normals = from.normals ? own : Mask{};
  uint32_t lanes[width];
  if (from.indices) {
    write(lanes, own);
    const Vectors listed = gather([&](size_t lane) { return from.indices + lanes[lane]; }).xyz;
    vertices[0] = Mask(listed.x), vertices[1] = Mask(listed.y), vertices[2] = Mask(listed.z);
  }
  if (from.creased) {
    write(lanes, triangles);
    for (uint32_t& lane : lanes) lane = from.creased->place_of(lane);
    normals = read<Mask>(lanes);
  }
  HWY_UNROLL(3)
  for (int corner = 0; corner < 3; ++corner) {
    store(&corners.vertices[corner][first], vertices[corner]);
    store(&corners.normals[corner][first], from.has_vertex_normals ? vertices[corner] : normals + corner);
  }
  if (from.count < 1 << 15) return;
  const glm::vec3* all_normals = normals_of(from);
  for (unsigned left = bits(holds); left != 0; left &= left - 1) {
    const size_t i = first + std::countr_zero(left);
    __builtin_prefetch(from.positions + corners.vertices[0][i]);
    __builtin_prefetch(all_normals + corners.normals[0][i]);
  }
}

// This runs ahead of the arithmetic, so that the waits for a large mesh's memory overlap.
HWY_NOINLINE void find_corners(Fragments& fragments, size_t count, Corners& corners) {
  using Unsigned = uint32_t __attribute__((vector_size(4 * width)));
  const DrawableTable& table = fragments.table;
  const DrawList& list = table.frame().list;
  fragments.any_colors_or_uvs = false;
  uint32_t drawable = 0;
  for (size_t first = 0; first < count; first += width) {
    const auto ids = read<Unsigned>(&fragments.ids[first]);
    Mask drawables{};
    for (unsigned left = every_lane; left != 0;) {
      if (const uint32_t id = fragments.ids[first + std::countr_zero(left)]; !table[drawable].holds(id))
        drawable = list.drawable_of(id);
      const DrawableRecord& from = table[drawable];
      const Mask holds = ids - from.first_id < from.count;
      find_corners(from, Mask(ids - from.first_id) & holds, holds, first, corners);
      drawables = holds ? Mask{} + static_cast<int>(drawable) : drawables;
      corners.any_smooth |= from.normals || from.creased;
      fragments.any_colors_or_uvs |= from.has_colors_or_uvs;
      left &= ~bits(holds);
    }
    write(&fragments.drawables[first], drawables);
  }
}

// Each lane's drawable. Mostly they are all the same as for the lanes before.
struct Records {
  HWY_INLINE void update(const DrawableTable& table, const uint32_t* wanted) {
    if (bits(drawables != read<Mask>(wanted)) != 0) load_from(table, wanted);
  }

  HWY_NOINLINE void load_from(const DrawableTable& table, const uint32_t* wanted) {
    drawables = read<Mask>(wanted);
    are_one = bits(drawables != drawables[0]) == 0;
    any_colors = any_uvs[0] = any_uvs[1] = any_tangents[0] = any_tangents[1] = false;
    for (size_t lane = 0; lane < width; ++lane) {
      of[lane] = &table[wanted[lane]];
      positions[lane] = of[lane]->positions;
      normals[lane] = normals_of(*of[lane]);
      if (!of[lane]->has_colors_or_uvs) continue;
      const ShadingGroup& group = *of[lane]->group;
      any_colors |= group.has_point_colors;
      for (int set = 0; set < 2; ++set) any_uvs[set] |= group.uses_uvs[set];
      if (group.tangent_uv_set) any_tangents[*group.tangent_uv_set] = true;
      tangent_uv_sets[lane] = group.tangent_uv_set.value_or(-1);
      has_made_tangents[lane] = of[lane]->surface->made_tangents ? -1 : 0;
    }
    for (int i = 0; i < 3; ++i) {
      constexpr Vectors Matrices::*columns[] = {&Matrices::x, &Matrices::y, &Matrices::z};
      linear.*columns[i] = gather([&](size_t lane) { return &of[lane]->drawable->linear[i]; }).xyz;
      normal_matrix.*columns[i] = gather([&](size_t lane) { return &of[lane]->surface->normal_matrix[i]; }).xyz;
    }
    pivot = gather([&](size_t lane) { return &of[lane]->drawable->pivot; }).xyz;
    offset = gather([&](size_t lane) { return &of[lane]->drawable->offset; }).xyz;
  }

  Matrices linear, normal_matrix;
  Vectors pivot, offset;
  const DrawableRecord* of[width];
  const glm::vec3 *positions[width], *normals[width];
  Mask drawables, tangent_uv_sets, has_made_tangents;
  bool are_one, any_colors, any_uvs[2], any_tangents[2];
};

// One vector's worth of fragments, in view space.
class Interpolator {
 public:
  HWY_INLINE Interpolator(Fragments& fragments, const Corners& corners, const Records& records, size_t first)
      : fragments_(fragments), corners_(corners), records_(records), first_(first) {
    const Vectors start = at_corner(records.positions, corners.vertices[0]);
    corner_ = records.linear * (start - records.pivot) + records.offset;
    edges_[0] = records.linear * (at_corner(records.positions, corners.vertices[1]) - start);
    edges_[1] = records.linear * (at_corner(records.positions, corners.vertices[2]) - start);
    const Vectors area = cross(edges_[0], edges_[1]);
    const Floats squared = dot(area, area);
    per_area_ = squared > 1e-36f ? 1 / sqrt(squared) : Floats{};
    facing_ = choose(per_area_ > 0, area * per_area_, {Floats{}, Floats{}, all(1)});
  }

  HWY_INLINE void interpolate_seen(const View& view, bool is_traced) {
    const Floats per_x = all(1 / view.focal.x), per_y = all(1 / view.focal.y), none{};
    const Floats x = (input(position_attribute, 0) - view.center.x) * per_x,
                 y = (input(position_attribute, 1) - view.center.y) * per_y;
    const Vectors origin = view.perspective ? Vectors{} : Vectors{x, y, none};
    const Vectors ray{x - origin.x, y - origin.y, all(-1)};
    const Floats approach = dot(facing_, ray);
    // A triangle seen edge on gives a wild depth, or NaN, which this turns into one of its own.
    const Floats nearest = -corner_.z - max(max(edges_[0].z, edges_[1].z), none),
                 farthest = -corner_.z - min(min(edges_[0].z, edges_[1].z), none);
    const Floats per_approach = 1 / approach;
    const Floats depth = min(max(dot(facing_, corner_ - origin) * per_approach, nearest), farthest);
    const Floats reach = view.perspective ? depth : all(1);
    interpolate(origin + ray * depth, approach, ray * (abs(approach) > 1e-4f ? per_approach : none), per_x * reach,
                per_y * reach, is_traced);
  }

  HWY_INLINE void interpolate_hit() {
    const Floats step = input(position_attribute, 3);
    interpolate(input(position_attribute), dot(facing_, input(normal_attribute)), Vectors{}, step, step, true);
  }

 private:
  HWY_INLINE Floats input(size_t attribute, size_t part) const {
    return read(&fragments_.values[attribute][part][first_]);
  }
  HWY_INLINE Vectors input(size_t attribute) const {
    return {input(attribute, 0), input(attribute, 1), input(attribute, 2)};
  }
  HWY_INLINE void output(size_t attribute, const Vectors& xyz, Floats w) const {
    auto& parts = fragments_.values[attribute];
    write(&parts[0][first_], xyz.x);
    write(&parts[1][first_], xyz.y);
    write(&parts[2][first_], xyz.z);
    write(&parts[3][first_], w);
  }
  HWY_INLINE Vectors at_corner(const glm::vec3* const* arrays, const uint32_t* places) const {
    return gather([&](size_t lane) { return arrays[lane] + places[first_ + lane]; }).xyz;
  }

  // `slide` is how the point moves along its ray for a unit of height above the triangle. The steps are how far the
  // ray moves sideways for a pixel right, and for one down.
  HWY_INLINE void interpolate(const Vectors& position, Floats approach, const Vectors& slide, Floats step_x,
                              Floats step_y, bool is_traced) {
    // Following the side that is seen makes back faces, inverted normals and mixed winding all shade alike.
    side_ = sign(-approach);
    const bool any_uvs = records_.any_uvs[0] || records_.any_uvs[1];
    Floats height{};
    normal_ = facing_;
    if (corners_.any_smooth || records_.any_colors || any_uvs) {
      to_weights_[0] = cross(edges_[1], facing_) * per_area_;
      to_weights_[1] = cross(facing_, edges_[0]) * per_area_;
      const Vectors offset = position - corner_;
      weights_[0] = min(max(dot(to_weights_[0], offset), Floats{}), all(1));
      weights_[1] = min(max(dot(to_weights_[1], offset), Floats{}), all(1));
    }
    if (corners_.any_smooth) {
      // They are blended before they are turned, which takes two turns and not three.
      const Vectors a = own_normal(0), b = own_normal(1), c = own_normal(2);
      const Matrices& turn = records_.normal_matrix;
      side_ *= dot(turn * (a + b + c), facing_) < 0 ? all(-1) : all(1);
      normal_ = unit(turn * (a + (b - a) * weights_[0] + (c - a) * weights_[1]), facing_);
      if (is_traced) height = bulge(unit(turn * a, facing_), unit(turn * b, facing_), unit(turn * c, facing_));
    }
    normal_ = normal_ * side_;
    output(position_attribute, position, height);
    output(normal_attribute, normal_, Floats{});
    if (records_.any_colors) output_colors();
    for (int set = 0; any_uvs && set < 2; ++set) {
      if (records_.any_uvs[set]) output_uvs(set, slide, step_x, step_y);
    }
  }

  // Most are of unit length already. One that has no direction leaves its corner to the others.
  HWY_INLINE Vectors own_normal(size_t corner) const {
    const Vectors normal = at_corner(records_.normals, corners_.normals[corner]);
    const Floats squared = dot(normal, normal);
    const Mask is_ready = (abs(squared - 1) < 0.01f) | (squared == 0);
    return bits(~is_ready) == 0 ? normal : choose(is_ready, normal, unit(normal, Vectors{}));
  }

  // Rays that left from the flat triangle would be shadowed by its neighbours, in steps (Hanika, "Hacking the Shadow
  // Terminator", 2021).
  HWY_INLINE Floats bulge(const Vectors& a, const Vectors& b, const Vectors& c) const {
    const Vectors offset = edges_[0] * weights_[0] + edges_[1] * weights_[1];
    return finite_or_zero((1 - weights_[0] - weights_[1]) * max(-side_ * dot(offset, a), Floats{}) +
                          weights_[0] * max(-side_ * dot(offset - edges_[0], b), Floats{}) +
                          weights_[1] * max(-side_ * dot(offset - edges_[1], c), Floats{}));
  }

  // `list_of` gives a drawable's values for each vertex, which may be null or empty.
  template <class ListOf>
  HWY_INLINE void at_corners(const ListOf& list_of, const glm::vec4& absent, Vectors4 (&values)[3]) const {
    if (const auto* list = list_of(*records_.of[0]); records_.are_one && list && !list->empty()) {
      HWY_UNROLL(3)
      for (size_t corner = 0; corner < 3; ++corner)
        values[corner] =
            gather([&, data = list->data()](size_t lane) { return data + corners_.vertices[corner][first_ + lane]; });
      return;
    }
    const void* addresses[3][width];
    for (size_t lane = 0; lane < width; ++lane) {
      const auto* list = list_of(*records_.of[lane]);
      const auto* data = list && !list->empty() ? list->data() : nullptr;
      HWY_UNROLL(3)
      for (size_t corner = 0; corner < 3; ++corner) {
        addresses[corner][lane] =
            data ? static_cast<const void*>(data + corners_.vertices[corner][first_ + lane]) : &absent;
      }
    }
    HWY_UNROLL(3)
    for (size_t corner = 0; corner < 3; ++corner)
      values[corner] = gather([&](size_t lane) { return addresses[corner][lane]; });
  }

  template <class ListOf>
  HWY_INLINE Vectors4 blend(const ListOf& list_of, const glm::vec4& absent) const {
    Vectors4 at[3];
    at_corners(list_of, absent, at);
    return {at[0].xyz + (at[1].xyz - at[0].xyz) * weights_[0] + (at[2].xyz - at[0].xyz) * weights_[1],
            at[0].w + (at[1].w - at[0].w) * weights_[0] + (at[2].w - at[0].w) * weights_[1]};
  }

  void output_colors() const {
    const auto [color, alpha] = blend([](const DrawableRecord& from) { return &from.drawable->mesh->colors; }, ones);
    const auto [tint, opacity] = gather([&](size_t lane) { return &records_.of[lane]->surface->tint; });
    output(color_attribute, {color.x * tint.x, color.y * tint.y, color.z * tint.z}, alpha * opacity);
  }

  void output_uvs(int set, const Vectors& slide, Floats step_x, Floats step_y) const {
    Vectors4 at[3];
    at_corners([set](const DrawableRecord& from) { return &from.drawable->mesh->uvs[set]; }, zeros, at);
    const Floats u[] = {at[1].xyz.x - at[0].xyz.x, at[2].xyz.x - at[0].xyz.x},
                 v[] = {at[1].xyz.y - at[0].xyz.y, at[2].xyz.y - at[0].xyz.y};
    Floats right[2], down[2];
    for (size_t i = 0; i < 2; ++i) {
      const Floats rate = dot(to_weights_[i], slide);
      right[i] = (to_weights_[i].x - rate * facing_.x) * step_x;
      down[i] = (to_weights_[i].y - rate * facing_.y) * step_y;
    }
    output(uv0_attribute + set,
           {finite_or_zero(at[0].xyz.x + u[0] * weights_[0] + u[1] * weights_[1]),
            finite_or_zero(at[0].xyz.y + v[0] * weights_[0] + v[1] * weights_[1]),
            finite_or_zero(max(abs(u[0] * right[0] + u[1] * right[1]), abs(u[0] * down[0] + u[1] * down[1])))},
           finite_or_zero(max(abs(v[0] * right[0] + v[1] * right[1]), abs(v[0] * down[0] + v[1] * down[1]))));
    if (records_.any_tangents[set]) output_tangents(set, u, v);
  }

  // `u` and `v` are how the coordinates change along the two edges.
  HWY_INLINE void output_tangents(int set, const Floats (&u)[2], const Floats (&v)[2]) const {
    const Matrices& linear = records_.linear;
    // A mesh has made tangents only if it was given none.
    const auto list_of = [](const DrawableRecord& from) {
      return from.surface->made_tangents ? from.surface->made_tangents : &from.drawable->mesh->tangents;
    };
    const auto [listed, listed_hand] = blend(list_of, zeros);
    const Mask is_wanted = records_.tangent_uv_sets == set;
    const Vectors smooth = unit(linear * listed * side_, Vectors{});
    const Mask is_given = ~records_.has_made_tangents & (dot(smooth, smooth) > 0);

    const Floats turn = u[0] * v[1] - v[0] * u[1] < 0 ? -side_ : side_;
    const Vectors along_u = unit((edges_[0] * v[1] - edges_[1] * v[0]) * turn, Vectors{}),
                  along_v = (edges_[1] * u[0] - edges_[0] * u[1]) * turn;
    // Where mirrored UVs meet, the tangents around a vertex cancel out, and the triangle's own is better.
    const Vectors tangent = choose(is_given | (dot(smooth, along_u) > 0.707f), smooth, along_u);
    const Floats hand = sign(is_given ? listed_hand * side_ * dot(cross(linear.x, linear.y), linear.z)
                                      : dot(cross(normal_, along_u), along_v));
    if (set == 0 || !records_.any_tangents[0]) return output(tangent_attribute, tangent, hand);
    output(tangent_attribute, choose(is_wanted, tangent, input(tangent_attribute)),
           is_wanted ? hand : input(tangent_attribute, 3));
  }

  Fragments& fragments_;
  const Corners& corners_;
  const Records& records_;
  size_t first_;
  Vectors corner_, edges_[2], facing_, normal_{};
  Vectors to_weights_[2];  // From an offset to the second and third corners' weights.
  Floats per_area_, side_{}, weights_[2];
};

template <bool are_hits>
HWY_INLINE void interpolate_all(Fragments& fragments) {
  if (fragments.count == 0) return;
  // The last vector is filled up with the last triangle.
  size_t count = fragments.count;
  for (; count % width != 0; ++count) {
    fragments.ids[count] = fragments.ids[count - 1];
    for (size_t part = 0; part < (are_hits ? 8 : 2); ++part) fragments.values[part / 4][part % 4][count] = 0;
  }
  Corners corners;
  find_corners(fragments, count, corners);
  const Frame& frame = fragments.table.frame();
  const View view = frame.list.view;
  Records records;
  records.tangent_uv_sets = records.has_made_tangents = Mask{};
  records.load_from(fragments.table, fragments.drawables.data());
  for (size_t first = 0; first < count; first += width) {
    records.update(fragments.table, &fragments.drawables[first]);
    Interpolator interpolator(fragments, corners, records, first);
    if constexpr (are_hits) {
      interpolator.interpolate_hit();
    } else {
      interpolator.interpolate_seen(view, frame.is_traced);
    }
  }
}

void interpolate_each_seen(Fragments& fragments) {
  interpolate_all<false>(fragments);
}

void interpolate_each_hit(Fragments& fragments) {
  interpolate_all<true>(fragments);
}

void copy_points(const Fragments& fragments, const ShadingGroup& group, PointList& list) {
  list.size = fragments.count;
  for (size_t attribute = 0; attribute < surface_attribute_count; ++attribute) {
    if (!uses_attribute(group, attribute)) continue;
    list.attributes[attribute].resize(Fragments::room);
    glm::vec4* points = list.attributes[attribute].data();
    const auto& parts = fragments.values[attribute];
    for (size_t i = 0, end = list.size; i < end; i += width) {
      const auto [xyz, w] = transposed(read(&parts[0][i]), read(&parts[1][i]), read(&parts[2][i]), read(&parts[3][i]));
      const Floats rows[] = {xyz.x, xyz.y, xyz.z, w};
      HWY_UNROLL(16)
      for (size_t lane = 0; lane < width; ++lane)
        std::memcpy(&points[i + lane].x, reinterpret_cast<const Lanes*>(&rows[lane % 4]) + lane / 4, sizeof(Lanes));
    }
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {
namespace {

HWY_EXPORT(interpolate_each_seen);
HWY_EXPORT(interpolate_each_hit);
HWY_EXPORT(copy_points);

}  // namespace

void Fragments::interpolate_seen() {
  const auto interpolate_triangles = [](Fragments& all) { HWY_DYNAMIC_DISPATCH(interpolate_each_seen)(all); };
  table.frame().list.has_strokes ? interpolate_with_strokes(*this, interpolate_triangles)
                                 : interpolate_triangles(*this);
}

void Fragments::copy_to(PointList& list) const {
  HWY_DYNAMIC_DISPATCH(copy_points)(*this, table.frame().groups[list.group], list);
}

void Fragments::interpolate_hits() {
  HWY_DYNAMIC_DISPATCH(interpolate_each_hit)(*this);
}

}  // namespace farframe
#endif
