#include "renderer/cpu/gather/drawable_table.h"

#include <cmath>

namespace farframe {
namespace {

float wrapped(float coordinate, Wrap wrap) {
  if (wrap == Wrap::clamp) return glm::clamp(coordinate, 0.f, 1.f);
  return wrap == Wrap::repeat ? glm::fract(coordinate) : 1 - std::abs(2 * glm::fract(coordinate / 2) - 1);
}

float coverage_at(const ShadingGroup& group, TextureSlot slot, const Point& point) {
  const ReadyTexture* ready = group.texture(slot);
  const Texture& texture = group.material.texture(slot);
  if (!ready || ready->coverage.empty() || texture.ignores_alpha) return 1;
  const glm::vec2 uv = texture.uv_transform * glm::vec3(glm::vec2(point[uv0_attribute + texture.uv_set]), 1);
  if (!is_finite(uv)) return 1;
  const glm::vec2 place(wrapped(uv.x, texture.wrap_u), wrapped(1 - uv.y, texture.wrap_v));
  const glm::ivec2 texel(min(place * ready->size, ready->size - 1.f));
  return static_cast<float>(ready->coverage[texel.y * static_cast<size_t>(ready->size.x) + texel.x]) / 255;
}

}  // namespace

float DrawableRecord::alpha(const Point& point) const {
  const Material& material = group->material;
  if (material.alpha_mode == AlphaMode::opaque) return 1;
  const float alpha = (group->has_point_colors ? point[color_attribute].a : surface->tint.a) *
                      coverage_at(*group, TextureSlot::color, point) * coverage_at(*group, TextureSlot::opacity, point);
  return material.alpha_mode == AlphaMode::mask ? static_cast<float>(alpha >= material.alpha_cutoff) : alpha;
}

DrawableTable::DrawableTable(const Frame& frame, std::span<const Band> bands)
    : frame_(frame), generated_normals_(frame, bands) {
  records_.reserve(frame.surfaces.size());
  for (size_t i = 0; i < frame.surfaces.size(); ++i) {
    const Drawable& drawable = frame.list.drawables[i];
    const Surface& surface = frame.surfaces[i];
    const Mesh& mesh = *drawable.mesh;
    const ShadingGroup& group = frame.groups[surface.group];
    records_.push_back({.first_id = drawable.first_id,
                        .count = static_cast<uint32_t>(mesh.primitive_count()),
                        .indices = mesh.indices.empty() ? nullptr : mesh.indices.data(),
                        .positions = mesh.positions.data(),
                        .normals = surface.normals == Surface::Normals::given ? mesh.normals.data() : nullptr,
                        .creased = generated_normals_.of(i),
                        .drawable = &drawable,
                        .surface = &surface,
                        .group = &group,
                        .is_textured = group.is_textured(),
                        .has_colors_or_uvs = group.has_point_colors || group.is_textured()});
  }
}

}  // namespace farframe
