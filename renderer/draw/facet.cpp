#include "renderer/draw/facet.h"

namespace farframe {

namespace {

float wrapped(float coordinate, Wrap wrap) {
  if (wrap == Wrap::clamp) return glm::clamp(coordinate, 0.f, 1.f);
  return wrap == Wrap::repeat ? glm::fract(coordinate) : 1 - std::abs(2 * glm::fract(coordinate / 2) - 1);
}

float coverage_at(const Look& look, TextureSlot slot, const Point& point) {
  const ReadyTexture* ready = look.texture(slot);
  if (!ready || ready->coverage.empty()) return 1;
  const Texture& texture = look.material.texture(slot);
  const glm::vec2 uv = texture.uv_transform * glm::vec3(glm::vec2(point[uv0_attribute + texture.uv_set]), 1);
  if (!is_finite(uv)) return 1;
  const glm::vec2 place(wrapped(uv.x, texture.wrap_u), wrapped(1 - uv.y, texture.wrap_v));
  const glm::ivec2 texel(min(place * ready->size, ready->size - 1.f));
  return static_cast<float>(ready->coverage[texel.y * static_cast<size_t>(ready->size.x) + texel.x]) / 255;
}

}  // namespace

FacetSource::FacetSource(const Frame& frame, const Smoothing& smoothing, size_t drawable_index)
    : drawable(&frame.list.drawables[drawable_index]),
      surface(&frame.surfaces[drawable_index]),
      look(&frame.looks[surface->look]),
      creased(smoothing.of(drawable_index)),
      positions(drawable->mesh->positions.data()),
      normals(surface->normals == Surface::Normals::given ? drawable->mesh->normals.data() : nullptr),
      indices(drawable->mesh->indices.empty() ? nullptr : drawable->mesh->indices.data()),
      first_id(drawable->first_id),
      count(static_cast<uint32_t>(drawable->mesh->primitive_count())),
      is_textured(look->uses_uvs[0] || look->uses_uvs[1]),
      has_paint(look->has_point_colors || is_textured),
      is_traced(frame.is_traced) {
  linear = LaneMatrix(drawable->linear);
  normal_matrix = LaneMatrix(surface->normal_matrix);
  pivot = to_lanes(drawable->pivot);
  offset = to_lanes(drawable->offset);
}

void FacetCache::find_source(uint32_t id) {
  const size_t drawable = frame_.list.drawable_of(id);
  latest_ = &sources_.try_emplace(drawable, frame_, smoothing_, drawable).first->second;
}

void Facet::load_blending(const glm::vec3* made_normals, float per_area) {
  const Lanes second = cross3(edges_[1], normal_) * per_area, third = cross3(normal_, edges_[0]) * per_area;
  to_local_.x = Lanes{second[0], third[0], normal_[0]};
  to_local_.y = Lanes{second[1], third[1], normal_[1]};
  to_local_.z = Lanes{second[2], third[2], normal_[2]};
  Lanes corners[3] = {normal_, normal_, normal_};
  for (size_t i = 0; is_smooth_ && i < 3; ++i) {
    const Lanes normal = source->normal_matrix * (made_normals ? made_normals[i] : source->normals[vertices_[i]]);
    const float squared = dot3(normal, normal);
    if (squared > 1e-30f && squared < 1e30f) corners[i] = normal / std::sqrt(squared);
  }
  normals_[0] = corners[0];
  normals_[1] = corners[1] - corners[0];
  normals_[2] = corners[2] - corners[0];
  agreement_ = std::copysign(1.f, dot3(corners[0] + corners[1] + corners[2], normal_));
}

void Facet::evaluate_at(const glm::vec3& position, const glm::vec3& direction, float width, Point& point) const {
  const float approach = dot3(normal_, to_lanes(direction)) > 0 ? 1 : -1;
  point[position_attribute] = {position, 0};
  point[normal_attribute] = to_vector(normal_ * -approach);
  if (!is_smooth_ && !source->has_paint) return;
  describe(to_lanes(position), to_local_ * (to_lanes(position) - corner_), Lanes{0, 0, approach}, Lanes{} + width,
           point);
}

float Facet::alpha(const Point& point) const {
  const Look& look = *source->look;
  if (look.material.alpha_mode == AlphaMode::opaque) return 1;
  const float alpha = (look.has_point_colors ? point[color_attribute].a : source->surface->tint.a) *
                      coverage_at(look, TextureSlot::color, point) * coverage_at(look, TextureSlot::opacity, point);
  return look.material.alpha_mode == AlphaMode::mask ? static_cast<float>(alpha >= look.material.alpha_cutoff) : alpha;
}

// Rays that left from the flat triangle would be shadowed by its neighbours, in steps (Hanika, "Hacking the Shadow
// Terminator", 2021).
float Facet::bulge(Lanes weights, float side) const {
  const Lanes offset = edges_[0] * weights[0] + edges_[1] * weights[1];
  const auto lift = [&](Lanes from_corner, Lanes normal) {
    const float below = -side * dot3(from_corner, normal);
    return std::max(below, 0.f);
  };
  const float height = (1 - weights[0] - weights[1]) * lift(offset, normals_[0]) +
                       weights[0] * lift(offset - edges_[0], normals_[0] + normals_[1]) +
                       weights[1] * lift(offset - edges_[1], normals_[0] + normals_[2]);
  return std::isfinite(height) ? height : 0;
}

// `slide` is how the weights change as the point moves along its ray by a unit of height.
void Facet::paint(Lanes weights, float side, Lanes slide, Lanes step, Point& point) const {
  const Look& look = *source->look;
  const Mesh& mesh = *source->drawable->mesh;
  const auto blend = [&](const Buffer<glm::vec4>& values) {
    const Lanes first = to_lanes(values[vertices_[0]]);
    return first + (to_lanes(values[vertices_[1]]) - first) * spread<0>(weights) +
           (to_lanes(values[vertices_[2]]) - first) * spread<1>(weights);
  };
  if (look.has_point_colors) {
    const Lanes tint = to_lanes(source->surface->tint);
    point[color_attribute] = to_vector(mesh.colors.empty() ? tint : tint * blend(mesh.colors));
  }
  for (int set = 0; set < 2; ++set) {
    if (!look.uses_uvs[set]) continue;
    const Buffer<glm::vec2>& uvs = mesh.uvs[set];
    const auto twice = [&](size_t corner) {
      const glm::vec2& uv = uvs[vertices_[corner]];
      return Lanes{uv.x, uv.y, uv.x, uv.y};
    };
    const Lanes start = twice(0), first = twice(1) - start, second = twice(2) - start;
    const Lanes right = (to_local_.x - slide * normal_[0]) * step[0],
                down = (to_local_.y - slide * normal_[1]) * step[1];
    const Lanes changes = first * __builtin_shufflevector(right, down, 0, 0, 4, 4) +
                          second * __builtin_shufflevector(right, down, 1, 1, 5, 5);
    const Lanes sizes = max_lanes(changes, -changes), spans = max_lanes(sizes, shuffle<2, 3, 0, 1>(sizes));
    const Lanes uv =
        __builtin_shufflevector(start + first * spread<0>(weights) + second * spread<1>(weights), spans, 0, 1, 4, 5);
    point[uv0_attribute + set] = to_vector(uv * 0 == 0 ? uv : Lanes{});
    if (look.tangent_uv_set != set) continue;

    const auto set_tangent = [&](Lanes along, float handedness) {
      const float squared = dot3(along, along);
      const bool is_usable = squared > 0 && std::isfinite(squared);
      point[tangent_attribute] = to_vector((is_usable ? along / std::sqrt(squared) : Lanes{}) +
                                           Lanes{0, 0, 0, std::copysign(1.f, handedness)});
      return is_usable;
    };
    if (!mesh.tangents.empty()) {
      const Lanes given = blend(mesh.tangents);
      if (set_tangent(source->linear * given * side,
                      given[3] * side * dot3(cross3(source->linear.x, source->linear.y), source->linear.z)))
        continue;
    }
    const float turn = first[0] * second[1] - first[1] * second[0] < 0 ? -side : side;
    const Lanes along_u = (edges_[0] * second[1] - edges_[1] * first[1]) * turn,
                along_v = (edges_[1] * first[0] - edges_[0] * second[0]) * turn;
    // Where mirrored UVs meet, the tangents around a vertex cancel out, and the triangle's own is better.
    const Buffer<glm::vec4>* made = source->surface->made_tangents;
    const Lanes smooth = made ? source->linear * blend(*made) * side : along_u;
    const float agreement = dot3(smooth, along_u);
    const bool agrees =
        agreement > 0 && double{agreement} * agreement > 0.5 * dot3(smooth, smooth) * dot3(along_u, along_u);
    set_tangent(agrees ? smooth : along_u, dot3(cross3(to_lanes(point[normal_attribute]), along_u), along_v));
  }
}

}  // namespace farframe
