#include "renderer/plan/shading_inputs.h"

#include <cmath>
#include <set>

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
      {translucent_feature, m.diffuse_transmission > 0},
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
          .translucent_color = m.diffuse_transmission_color,
          .translucency = m.diffuse_transmission,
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

SoftBox soft_box(const glm::vec3& way, float illuminance, const glm::vec2& half_size, const glm::mat3& turn) {
  const glm::vec3 toward = normalize(way), across = normalize(cross(glm::vec3(0, 1, 0), toward));
  return {toward * turn, illuminance, across * turn, half_size.x, cross(toward, across) * turn, half_size.y};
}

// The light is set so that nothing matte comes out brighter than a pale grey, which still shows on a white page.
void describe_studio(Look look, const glm::mat3& turn, Lighting& lighting) {
  const float contrast = look == Look::technical ? 0.4f : 1;
  lighting.key = soft_box({-0.54f, 0.58f, 0.61f}, 2.15f * contrast, {0.34f, 0.26f}, turn);
  lighting.fill = soft_box({0.84f, 0.12f, 0.53f}, 0.5f * contrast, {0.16f, 0.42f}, turn);
  lighting.rim = soft_box({0.68f, 0.22f, -0.70f}, 0.55f * contrast, {0.14f, 0.5f}, turn);
  lighting.overhead = soft_box({-0.12f, 0.90f, -0.42f}, 0.62f * contrast, {0.55f, 0.24f}, turn);
  lighting.room = 1 + 2.2f * (1 - contrast);
  lighting.front = normalize(glm::vec3(-0.35f, 0, 1)) * turn;
  lighting.card = normalize(glm::vec3(-0.80f, -0.28f, 0.53f)) * turn;
  lighting.bands = glm::vec3(0.68f, -0.62f, 0.79f) * turn;
}

// Half of the golden angle spreads them evenly. The farther ones count for less, so that a shade has no edge.
void spread_pairs(std::span<NeighbourPair> pairs, float reach, float pixels_a_step, float weight) {
  const auto count = static_cast<float>(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const float share = static_cast<float>(i) / count, angle = 1.2f * static_cast<float>(i);
    const glm::vec2 place = round(glm::vec2(std::cos(angle), std::sin(angle)) * glm::mix(1.f, reach, share));
    pairs[i] = {static_cast<int>(place.x), static_cast<int>(place.y), 1 / (length(place) * pixels_a_step),
                weight * (1.6f - 1.2f * share) / count};
  }
}

// Rays do it better where they are asked for, and a scene's own light is left as it is.
Cavities cavities_for(const Shot& shot) {
  const Scene& scene = shot.scene;
  const View& view = shot.view;
  Cavities cavities{
      view.perspective ? 1 / view.far : -view.far, view.focal.x, shot.is_draft ? 2 : most_pixel_pairs, 0, {}};
  if (scene.environment() != Environment::Kind::studio || !scene.lights.empty() || scene.settings.ambient_occlusion ||
      scene.settings.high_fidelity)
    return cavities;
  // The depths of the whole picture are held, which would more than double what the largest take.
  constexpr size_t most_pixels = size_t{8192} * 8192;
  if (static_cast<size_t>(view.width) * view.height > most_pixels) return cavities;
  cavities.cell_size = cavity_cell_size(shot);
  const auto cell = static_cast<float>(cavities.cell_size);
  spread_pairs(std::span(cavities.pairs, cavities.pixel_pairs), 1.3f * cell, 1, 0.8f);
  spread_pairs({cavities.pairs + most_pixel_pairs, cell_pair_count}, cavity_reach_in_cells, cell, 2.2f);
  return cavities;
}

ProbeGrid probe_grid_for(const Shot& shot) {
  // In a large picture they lie farther apart, which bounds their time and memory.
  constexpr float most_probes = 512 * 512, usual_spacing = 4;
  if (!has_probes(shot)) return {};
  const View& view = shot.view;
  const glm::vec2 size(view.width, view.height);
  const float spacing =
      std::max(usual_spacing * static_cast<float>(shot.magnification), std::sqrt(size.x * size.y / most_probes));
  // The outermost are on the picture's edges, or just past them.
  const glm::ivec2 count = glm::ivec2(ceil(size / spacing)) + 1;
  return {view.focal / spacing, view.center / spacing, count.x, count.y};
}

}  // namespace

bool has_probes(const Shot& shot) {
  const Settings& settings = shot.scene.settings;
  if (!settings.environment.image || shot.is_draft || settings.shadows || settings.high_fidelity ||
      settings.ambient_occlusion || std::ranges::count(settings.given, "ambient_occlusion") > 0)
    return false;
  // Sorting more than this for rays would take many times as long as the picture. An instance costs as much as a
  // few dozen triangles.
  constexpr size_t most_triangles = 1'000'000, per_instance = 32;
  size_t triangles = per_instance * shot.instances.size();
  std::set<const Mesh*> meshes;
  for (const Instance& instance : shot.instances) {
    const Mesh& mesh = *instance.part->mesh;
    if (mesh.primitive == Primitive::triangles && meshes.insert(&mesh).second) triangles += mesh.primitive_count();
    if (triangles > most_triangles) return false;
  }
  return !meshes.empty();
}

int cavity_cell_size(const Shot& shot) {
  const Output& output = shot.scene.settings.output;
  // A draft may be smaller than the picture that it stands for.
  const double scale = shot.is_draft ? static_cast<double>(shot.view.width) / output.width : shot.magnification;
  return std::max(2, static_cast<int>(std::lround(std::min(output.width, output.height) * scale / 128)));
}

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
                    .panorama_layers = PrefilteredPanorama::layer_count,
                    .ambient = ambient,
                    .is_draft = shot.is_draft,
                    .probes = probe_grid_for(shot)};
  describe_studio(scene.settings.look, turn, frame.lighting);
  frame.cavities = cavities_for(shot);
}

}  // namespace farframe
