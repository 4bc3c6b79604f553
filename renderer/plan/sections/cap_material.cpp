#include "renderer/plan/sections/cap_material.h"

namespace farframe {
namespace {

float wrapped(float place, Wrap wrap) {
  if (wrap == Wrap::mirror) return 1 - std::abs(1 - 2 * glm::fract(place / 2));
  return wrap == Wrap::repeat ? glm::fract(place) : glm::clamp(place, 0.f, 1.f);
}

// From a level that is coarse enough for every frame to have it.
Pixel texel_at(const Mipmaps& all, const Texture& texture, const glm::vec2& uv) {
  constexpr int most_side = 128;
  int level = 0;
  while (std::max(all.width, all.height) >> level > most_side) ++level;
  const Mipmaps mipmaps = all.without_finest(level);
  const glm::vec2 place = texture.uv_transform * glm::vec3(uv, 1);
  if (!is_finite(place)) return mipmaps.texels[0];
  const glm::ivec2 size(mipmaps.width, mipmaps.height);
  const glm::vec2 share(wrapped(place.x, texture.wrap_u), 1 - wrapped(place.y, texture.wrap_v));
  const glm::ivec2 texel = min(glm::ivec2(share * glm::vec2(size)), size - 1);
  return mipmaps.texels[texel.y * size.x + texel.x];
}

}  // namespace

Material cap_material(const Material& own, const Mesh& mesh, std::span<const RimSample> rim,
                      const FrameTextures& textures) {
  Material material = own;
  material.textures = {};
  material.double_sided = material.flat_shading = true;
  if (own.alpha_mode == AlphaMode::mask) material.alpha_mode = AlphaMode::opaque;
  if (own.texture(TextureSlot::emissive).image) material.emissive = glm::vec3(0);
  // A flat mirror would show its surroundings and not its colour.
  if (own.transmission == 0) {
    material.metallic = material.clearcoat = 0;
    material.roughness = std::max(own.roughness, 0.6f);
  }
  if (own.texture(TextureSlot::specular_glossiness).image) material.specular = Material().specular;

  const Texture& texture = own.texture(TextureSlot::color);
  const Buffer<glm::vec2>& uvs = mesh.uvs[texture.uv_set];
  const ReadyTexture* map = uvs.empty() || texture.ignores_color ? nullptr : textures.find(own, TextureSlot::color);
  const bool has_colors = !mesh.colors.empty() && !own.ignores_vertex_colors;
  if (rim.empty() || (!map && !has_colors)) return material;
  Color sum(0);
  for (const RimSample& sample : rim) {
    Color color = has_colors ? sample.color : Color(1);
    if (own.srgb_vertex_colors) color = from_srgb(color);
    if (map) {
      const Pixel texel = texel_at(map->mipmaps, texture, sample.uvs[texture.uv_set]);
      color *= from_srgb8(texel.r, texel.g, texel.b);
    }
    sum += color;
  }
  material.color = own.color.value_or(Color(1)) * sum / static_cast<float>(rim.size());
  return material;
}

}  // namespace farframe
