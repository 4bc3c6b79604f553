#include <cmath>

#include "renderer/cpu/shade/shading_program.h"

namespace farframe {
namespace {

// A program leaves out the uniforms that it does not use, and GL ignores setting those.
struct Uniforms {
  GLuint program;

  void set(const char* name, const glm::vec4& value) const { set_all(name, std::span(&value, 1)); }
  void set_all(const char* name, std::span<const glm::vec4> values) const {
    if (!values.empty())
      gl::glUniform4fv(gl::glGetUniformLocation(program, name), static_cast<GLsizei>(values.size()), &values[0][0]);
  }
};

void set_material(const Uniforms& uniforms, const Material& m) {
  const float head_on = (m.ior - 1) / (m.ior + 1);
  uniforms.set("constants.base_color", *m.color);
  uniforms.set("constants.emissive_and_cutoff", {m.emissive, m.alpha_cutoff});
  uniforms.set("constants.factors", {m.metallic, m.roughness, m.transmission, 0});
  uniforms.set("constants.specular_and_shininess", {m.specular, m.shininess});
  uniforms.set("constants.f0_and_strength", {head_on * head_on * m.specular_tint, m.specular_strength});
  uniforms.set("constants.map_strengths",
               {m.normal_scale, m.bump_scale, m.occlusion_strength, m.clearcoat_normal_scale});
  uniforms.set("constants.clearcoat_factors", {m.clearcoat, m.clearcoat_roughness, 0, 0});
  uniforms.set("constants.sheen_factors", {m.sheen, m.sheen_roughness});
  uniforms.set("constants.film_factors", {m.iridescence, m.iridescence_ior, m.iridescence_thickness});
  uniforms.set("constants.anisotropy_factors",
               {std::cos(m.anisotropy_rotation), std::sin(m.anisotropy_rotation), m.anisotropy, 0});
}

void set_maps(const Uniforms& uniforms, const ShadingGroup& group) {
  std::vector<glm::vec4> map_rows;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    if (!group.textures[slot]) continue;
    const glm::mat3 rows = transpose(group.material.textures[slot].uv_transform);
    map_rows.emplace_back(rows[0], group.textures[slot]->size.x);
    // An image's rows are stored from the top.
    map_rows.emplace_back(glm::vec3(0, 0, 1) - rows[1], group.textures[slot]->size.y);
  }
  for (const char* name : {"constants.map_rows", "map_rows"}) uniforms.set_all(name, map_rows);
}

void set_lights(const Uniforms& uniforms, std::span<const Light> lights, const View& view) {
  glm::vec3 ambient(0);
  std::vector<glm::vec4> packed;
  for (const Light& light : lights) {
    if (light.type == LightType::ambient) {
      ambient += light.color * static_cast<float>(light.intensity);
      continue;
    }
    const bool is_local = light.type != LightType::directional;
    const glm::dvec3 direction = normalize(glm::dmat3(view.from_world) * light.direction);
    const double intensity = is_local ? light.intensity / (view.unit * view.unit) : light.intensity;
    const double inner = std::cos(glm::radians(light.inner_angle)), outer = std::cos(glm::radians(light.outer_angle));
    const double fade = light.type == LightType::spot ? 1 / std::max(1e-3, inner - outer) : 0;
    packed.emplace_back(is_local ? glm::dvec4(transform_point(view.from_world, light.position), 1)
                                 : glm::dvec4(-direction, 0));
    packed.emplace_back(glm::dvec3(light.color) * intensity, is_local && light.range > 0 ? view.unit / light.range : 0);
    packed.emplace_back(direction * fade, light.type == LightType::spot ? -outer * fade : 1);
  }
  const size_t count = packed.size() / 3;
  uniforms.set("constants.ambient_and_light_count", {ambient, count});
  uniforms.set_all("lights", packed);
}

}  // namespace

void set_shading_inputs(GLuint program, const ShadingGroup& group, const Frame& frame) {
  const Uniforms uniforms{program};
  const Settings& settings = frame.scene.settings;
  uniforms.set("constants.perspective_and_exposure", {frame.list.view.perspective, settings.exposure, 0, 0});
  const glm::mat3& turn = frame.to_environment;
  const glm::vec4 columns[] = {{turn[0], settings.environment.intensity}, {turn[1], 0}, {turn[2], 0}};
  uniforms.set_all("constants.to_environment", columns);
  const glm::vec4 soft_boxes[] = {{frame.key_light(), 0},
                                  {normalize(glm::vec3(0.82f, 0.02f, 0.57f)) * turn, 0},
                                  {normalize(glm::vec3(0.45f, 0.55f, -0.70f)) * turn, 0}};
  uniforms.set_all("constants.soft_boxes", soft_boxes);
  uniforms.set("constants.studio_card", {glm::vec3(-0.86f, -0.15f, 0.49f) * turn, 0});
  set_material(uniforms, group.material);
  set_maps(uniforms, group);
  if (!frame.scene.lights.empty()) set_lights(uniforms, frame.scene.lights, frame.list.view);
}

}  // namespace farframe
