#include "renderer/scene/finish.h"

namespace farframe {
namespace {

Material material_of(Finish finish, const std::optional<Color>& tint) {
  const Color plastic = tint.value_or(Settings().color), white(1);
  switch (finish) {
    case Finish::none:
    case Finish::matte:
      break;
    case Finish::glossy:
      return {.color = plastic, .roughness = 0.3f, .clearcoat = 1, .clearcoat_roughness = 0.05f};
    case Finish::silk:
      return {.color = plastic, .metallic = 0.7f, .roughness = 0.36f};
    case Finish::metal:
      return {.color = tint.value_or(Color(0.68f, 0.69f, 0.71f, 1)), .metallic = 1, .roughness = 0.06f};
    case Finish::gold:
      return {.color = tint.value_or(white) * Color(1, 0.71f, 0.29f, 1), .metallic = 1, .roughness = 0.18f};
    case Finish::copper:
      return {.color = tint.value_or(white) * Color(0.93f, 0.52f, 0.36f, 1), .metallic = 1, .roughness = 0.24f};
    case Finish::glass: {
      // Light is tinted on its way in and again on its way out.
      const Color color = tint.value_or(white);
      return {
          .color = Color(sqrt(glm::vec3(color)), color.a), .roughness = 0.08f, .transmission = 1, .has_volume = true};
    }
    case Finish::resin:
      return {.color = tint.value_or(from_srgb8(0xf0, 0xa0, 0x3c)),
              .roughness = 0.4f,
              .clearcoat = 1,
              .clearcoat_roughness = 0.08f,
              .transmission = 0.65f,
              .has_volume = true};
    case Finish::clay:
      return {.color = tint.value_or(from_srgb8(0xd4, 0xb6, 0x9e)), .roughness = 0.7f, .specular_strength = 0.6f};
    case Finish::paper:
      return {.color = tint.value_or(from_srgb8(0xe6, 0xe9, 0xed)), .roughness = 1, .specular_strength = 0};
  }
  return {.color = plastic, .roughness = 0.8f};
}

// What a texture cuts out stays cut out. What was evenly translucent becomes solid, unless it was wholly clear.
void keep_holes(const Material& own, Material& material) {
  if (own.alpha_mode == AlphaMode::opaque) return;
  const float alpha = own.opacity * own.color.value_or(Color(1)).a;
  const bool is_mask = own.alpha_mode == AlphaMode::mask;
  if (alpha > 0 && !is_mask && !own.texture(TextureSlot::color).image && !own.texture(TextureSlot::opacity).image)
    return;
  material.alpha_mode = AlphaMode::mask;
  material.color->a = is_mask || alpha == 0 ? alpha : 1;
  if (is_mask) material.alpha_cutoff = own.alpha_cutoff;
  material.texture(TextureSlot::opacity) = own.texture(TextureSlot::opacity);
  material.texture(TextureSlot::color) = own.texture(TextureSlot::color);
  material.texture(TextureSlot::color).ignores_color = true;
}

}  // namespace

Material finished_material(const Material* own, Finish finish, const std::optional<Color>& tint) {
  Material material = material_of(finish, tint);
  material.ignores_vertex_colors = true;
  if (!own) return material;
  keep_holes(*own, material);
  for (const TextureSlot slot : {TextureSlot::normal, TextureSlot::bump, TextureSlot::occlusion})
    material.texture(slot) = own->texture(slot);
  material.normal_scale = own->normal_scale;
  material.bump_scale = own->bump_scale;
  material.occlusion_strength = own->occlusion_strength;
  material.double_sided = own->double_sided;
  material.depth_test = own->depth_test;
  material.flat_shading = own->flat_shading;
  material.wireframe = own->wireframe;
  material.line_width = own->line_width;
  material.point_size = own->point_size;
  return material;
}

}  // namespace farframe
