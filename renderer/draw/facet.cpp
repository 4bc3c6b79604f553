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

float Facet::alpha(const Point& point) const {
  const Material& material = look_->material;
  if (material.alpha_mode == AlphaMode::opaque) return 1;
  const float alpha = (look_->has_point_colors ? point[color_attribute].a : surface->tint.a) *
                      coverage_at(*look_, TextureSlot::color, point) * coverage_at(*look_, TextureSlot::opacity, point);
  return material.alpha_mode == AlphaMode::mask ? static_cast<float>(alpha >= material.alpha_cutoff) : alpha;
}

// Rays that left from the flat triangle would be shadowed by its neighbours, in steps (Hanika, "Hacking the Shadow
// Terminator", 2021).
float Facet::bulge(const glm::vec3& weights, float side) const {
  const glm::vec3 offset = edges_[0] * weights.y + edges_[1] * weights.z;
  float height = 0;
  for (int i = 0; i < 3; ++i) {
    const float below = -side * dot(i == 0 ? offset : offset - edges_[i - 1], normals_[i]);
    if (below > 0) height += weights[i] * below / length(normals_[i]);
  }
  return std::isfinite(height) ? height : 0;
}

void Facet::paint(const glm::vec3& weights, float side, const std::array<glm::vec3, 2>& pixel_steps,
                  Point& point) const {
  const auto blend = [&](const auto& values) {
    return values[vertices_[0]] * weights.x + values[vertices_[1]] * weights.y + values[vertices_[2]] * weights.z;
  };
  if (look_->has_point_colors) {
    point[color_attribute] = mesh_->colors.empty() ? surface->tint : surface->tint * blend(mesh_->colors);
  }
  for (int set = 0; set < 2; ++set) {
    if (!look_->uses_uvs[set]) continue;
    const Buffer<glm::vec2>& uvs = mesh_->uvs[set];
    const glm::vec2 first = uvs[vertices_[1]] - uvs[vertices_[0]], second = uvs[vertices_[2]] - uvs[vertices_[0]];
    const auto change = [&](const glm::vec3& step) {
      return first * dot(step, gradients_[0]) + second * dot(step, gradients_[1]);
    };
    const glm::vec2 right = change(pixel_steps[0]), down = change(pixel_steps[1]);
    const glm::vec4 uv(blend(uvs), max(abs(right), abs(down)));
    point[uv0_attribute + set] = is_finite(uv) ? uv : glm::vec4(0);
    if (look_->tangent_uv_set != set) continue;

    if (!mesh_->tangents.empty()) {
      const glm::vec4 given = blend(mesh_->tangents);
      const glm::vec3 tangent = normalize(*linear_ * glm::vec3(given)) * side;
      point[tangent_attribute] = {tangent, given.w * determinant(*linear_) < 0 ? -side : side};
      if (is_finite(tangent)) continue;
    }
    const float turn = first.x * second.y - first.y * second.x < 0 ? -side : side;
    const glm::vec3 along_u = (edges_[0] * second.y - edges_[1] * first.y) * turn;
    const glm::vec3 along_v = (edges_[1] * first.x - edges_[0] * second.x) * turn;
    const float size = length(along_u);
    const glm::vec3 tangent = size > 0 && std::isfinite(size) ? along_u / size : glm::vec3(0);
    point[tangent_attribute] = {tangent, dot(cross(glm::vec3(point[normal_attribute]), tangent), along_v) < 0 ? -1 : 1};
  }
}

}  // namespace farframe
