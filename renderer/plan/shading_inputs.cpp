#include "renderer/plan/shading_inputs.h"

#include <cmath>

namespace farframe {
namespace {

uint features_that_hold(std::initializer_list<std::pair<uint, bool>> conditions) {
  uint features = 0;
  for (const auto& [feature, holds] : conditions) features |= holds ? feature : 0;
  return features;
}

bool is_plain(const ShadingGroup& group) {
  const Material& material = group.material;
  static const Material usual;
  return material.shading == Shading::pbr && material.metallic == 0 && material.ior == usual.ior &&
         material.specular_tint == usual.specular_tint && material.specular_strength == usual.specular_strength &&
         !group.texture(TextureSlot::specular_tint) && !group.texture(TextureSlot::specular_strength);
}

bool has_turned_maps(const Material& material) {
  using enum TextureSlot;
  return std::ranges::any_of(std::array{normal, bump, clearcoat_normal, anisotropy}, [&](TextureSlot slot) {
    const glm::mat3& transform = material.texture(slot).uv_transform;
    return transform[0][1] != 0 || transform[1][0] != 0 || transform[0][0] < 0 || transform[1][1] < 0;
  });
}

uint features_of(const ShadingGroup& group) {
  using enum TextureSlot;
  const Material& m = group.material;
  return features_that_hold({
      {sky_feature, group.is_sky},
      {unlit_feature, m.shading == Shading::unlit},
      {phong_feature, m.shading == Shading::phong},
      {specular_glossiness_feature, m.shading == Shading::specular_glossiness},
      {plain_feature, is_plain(group)},
      {blend_feature, m.alpha_mode == AlphaMode::automatic},
      {mask_feature, m.alpha_mode == AlphaMode::mask},
      {point_colors_feature, group.has_point_colors},
      {srgb_point_colors_feature, group.has_point_colors && m.srgb_vertex_colors},
      {opaque_color_map_feature, m.texture(color).ignores_alpha},
      {opacity_in_alpha_feature, group.texture(opacity) && group.texture(opacity)->has_alpha},
      {packed_occlusion_feature, group.texture(occlusion) && m.texture(occlusion) == m.texture(metallic_roughness)},
      {tangents_feature, group.tangent_uv_set.has_value()},
      {turned_maps_feature, has_turned_maps(m)},
      {clearcoat_feature, m.clearcoat > 0},
      {sheen_feature, m.sheen != glm::vec3(0)},
      {iridescence_feature, m.iridescence > 0},
      {anisotropy_feature, m.anisotropy > 0},
  });
}

Factors factors_of(const Material& m) {
  const float head_on = (m.ior - 1) / (m.ior + 1);
  return {.color = *m.color,
          .opacity = m.color->a,
          .emissive = m.emissive,
          .alpha_cutoff = m.alpha_cutoff,
          .specular = m.specular,
          .shininess = m.shininess,
          .f0 = head_on * head_on * m.specular_tint,
          .specular_strength = m.specular_strength,
          .sheen = m.sheen,
          .sheen_roughness = m.sheen_roughness,
          .metallic = m.metallic,
          .roughness = m.roughness,
          .transmission = m.transmission,
          .normal_scale = m.normal_scale,
          .bump_scale = m.bump_scale,
          .occlusion_strength = m.occlusion_strength,
          .clearcoat = m.clearcoat,
          .clearcoat_roughness = m.clearcoat_roughness,
          .clearcoat_normal_scale = m.clearcoat_normal_scale,
          .iridescence = m.iridescence,
          .iridescence_ior = m.iridescence_ior,
          .least_film = m.iridescence_thickness.x,
          .most_film = m.iridescence_thickness.y,
          .anisotropy = m.anisotropy,
          .grain = {std::cos(m.anisotropy_rotation), std::sin(m.anisotropy_rotation)}};
}

Mapping mapping_of(const Texture& texture, const Mipmaps& mipmaps) {
  const glm::mat3 rows = transpose(texture.uv_transform);
  return {rows[0], static_cast<float>(mipmaps.width), glm::vec3(0, 0, 1) - rows[1], static_cast<float>(mipmaps.height),
          uv0_attribute + texture.uv_set};
}

Lamp lamp_of(const Light& light, const View& view) {
  const bool is_near = light.type != LightType::directional, is_spot = light.type == LightType::spot;
  const glm::dvec3 direction = normalize(glm::dmat3(view.from_world) * light.direction);
  const double intensity = is_near ? light.intensity / (view.unit * view.unit) : light.intensity;
  const double inner = std::cos(glm::radians(light.inner_angle)), outer = std::cos(glm::radians(light.outer_angle));
  const double fade = is_spot ? 1 / std::max(1e-3, inner - outer) : 0;
  return {.place = is_near ? transform_point(view.from_world, light.position) : -direction,
          .is_near = is_near ? 1.f : 0.f,
          .power = glm::dvec3(light.color) * intensity,
          .per_range = static_cast<float>(is_near && light.range > 0 ? view.unit / light.range : 0),
          .cone_axis = direction * fade,
          .cone_offset = static_cast<float>(is_spot ? -outer * fade : 1)};
}

// The studio moves with the camera.
glm::mat3 view_to_environment(const Shot& shot) {
  const double half = glm::radians(shot.scene.settings.environment.rotation) / 2;
  const glm::dmat3 turn(rotation_matrix({0, -std::sin(half), 0, std::cos(half)}));
  if (shot.scene.environment() == Environment::Kind::studio) return turn;
  return turn * transpose(glm::dmat3(shot.view.from_world)) * shot.view.unit;
}

}  // namespace

void describe_material(ShadingGroup& group) {
  group.features = features_of(group);
  group.factors = factors_of(group.material);
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    if (!group.textures[slot]) continue;
    group.maps |= 1u << slot;
    group.mappings[slot] = mapping_of(group.material.textures[slot], group.textures[slot]->mipmaps);
  }
}

void describe_lighting(const Shot& shot, Frame& frame) {
  const Scene& scene = shot.scene;
  frame.features = features_that_hold({
      {perspective_feature, shot.view.perspective},
      {studio_feature, scene.environment() == Environment::Kind::studio},
      {panorama_feature, frame.environment != nullptr},
      {lights_feature, !scene.lights.empty()},
      {neutral_tone_feature, scene.settings.tone_mapping == ToneMapping::neutral},
      {aces_tone_feature, scene.settings.tone_mapping == ToneMapping::aces},
  });
  glm::vec3 ambient(0);
  for (const Light& light : scene.lights) {
    if (light.type == LightType::ambient) {
      ambient += light.color * static_cast<float>(light.intensity);
    } else {
      frame.lamps.push_back(lamp_of(light, shot.view));
    }
  }
  const glm::mat3 turn = view_to_environment(shot);
  frame.lighting = {.to_environment_x = turn[0],
                    .environment_intensity = static_cast<float>(scene.settings.environment.intensity),
                    .to_environment_y = turn[1],
                    .exposure = static_cast<float>(scene.settings.exposure),
                    .to_environment_z = turn[2],
                    .lamp_count = static_cast<int>(frame.lamps.size()),
                    .key_light = normalize(glm::vec3(-0.54f, 0.62f, 0.57f)) * turn,
                    .panorama_layers = PrefilteredPanorama::layer_count,
                    .fill_light = normalize(glm::vec3(0.82f, 0.02f, 0.57f)) * turn,
                    .is_draft = shot.is_draft,
                    .rim_light = normalize(glm::vec3(0.45f, 0.55f, -0.70f)) * turn,
                    .card = glm::vec3(-0.86f, -0.15f, 0.49f) * turn,
                    .ambient = ambient};
}

}  // namespace farframe
