#include "renderer/draw/shading_program.h"

#include <cmath>

#include "renderer/scene/limits.h"

namespace farframe {
namespace {

const char* const vertex_source =
#include "embedded/fill.vert.glsl.inc"
    ;
// clang-format off
const char* const fragment_source =
#include "embedded/point.glsl.inc"
#include "embedded/material.glsl.inc"
#include "embedded/reflection.glsl.inc"
#include "embedded/lights.glsl.inc"
#include "embedded/studio.glsl.inc"
#include "embedded/tone_mapping.glsl.inc"
#include "embedded/shade.frag.glsl.inc"
    ;
// clang-format on

constexpr std::string_view slot_names[texture_slot_count] = {
    "COLOR", "LIGHT", "EMISSIVE", "NORMAL", "BUMP", "METALLIC_ROUGHNESS", "OCCLUSION", "OPACITY"};

std::string defines_for(const Look& look, const Scene& scene) {
  std::string lines = fmt::format("#define MOST_LIGHTS {}\n", limits::lights);
  const auto define = [&](bool holds, std::string_view name) {
    if (holds) lines.append("#define ").append(name).append("\n");
  };
  const Material& material = look.material;
  const bool is_lit = material.shading != Shading::unlit;
  define(!is_lit, "UNLIT");
  define(material.shading == Shading::phong, "PHONG");
  define(material.alpha_mode == AlphaMode::automatic, "BLEND");
  define(material.alpha_mode == AlphaMode::mask, "MASK");
  define(look.has_point_colors, "POINT_COLORS");
  define(is_lit && scene.environment() == Environment::studio, "STUDIO");
  define(is_lit && !scene.lights.empty(), "LIGHTS");
  define(is_lit && scene.settings.tone_mapping == ToneMapping::neutral, "TONE_NEUTRAL");
  define(is_lit && scene.settings.tone_mapping == ToneMapping::aces, "TONE_ACES");
  define(look.texture(TextureSlot::opacity) && look.texture(TextureSlot::opacity)->has_alpha, "OPACITY_IN_ALPHA");
  int maps = 0;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    if (!look.textures[slot]) continue;
    lines += fmt::format("#define {0}_MAP {1}\n#define {0}_UV uv{2}_attribute\n", slot_names[slot], maps++,
                         material.textures[slot].uv_set);
  }
  return maps > 0 ? lines + fmt::format("#define MAPS {}\n", maps) : lines;
}

struct Uniforms {
  GLuint program;

  void set(const char* name, const glm::vec4& value) const { set(name, std::span(&value, 1)); }
  void set(const char* name, std::span<const glm::vec4> values) const {
    if (!values.empty())
      gl::glUniform4fv(gl::glGetUniformLocation(program, name), static_cast<GLsizei>(values.size()), &values[0][0]);
  }
};

void set_material(const Uniforms& uniforms, const Material& material) {
  uniforms.set("base_color", *material.color);
  uniforms.set("emissive_and_cutoff", {material.emissive, material.alpha_cutoff});
  uniforms.set("metallic_and_roughness", {material.metallic, material.roughness, 0, 0});
  uniforms.set("specular_and_shininess", {material.specular, material.shininess});
  uniforms.set("map_strengths", {material.normal_scale, material.bump_scale, material.occlusion_strength, 0});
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
  uniforms.set("ambient_and_light_count", {ambient, count});
  uniforms.set("lights", packed);
}

GLenum wrap_mode(Wrap wrap) {
  return wrap == Wrap::clamp ? GL_CLAMP_TO_EDGE : wrap == Wrap::mirror ? GL_MIRRORED_REPEAT : GL_REPEAT;
}

}  // namespace

void ShadingPrograms::use(const Look& look, const Scene& scene, const View& view) {
  const std::string defines = defines_for(look, scene);
  gl::Program& program = programs_[defines];
  if (program == 0) program = gl::make_program(vertex_source, defines + fragment_source);
  gl::glUseProgram(program);

  const Uniforms uniforms{program};
  uniforms.set("perspective_and_exposure", {view.perspective, scene.settings.exposure, 0, 0});
  set_material(uniforms, look.material);
  if (!scene.lights.empty()) set_lights(uniforms, scene.lights, view);

  std::vector<glm::vec4> map_rows;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    if (!look.textures[slot]) continue;
    const Texture& texture = look.material.textures[slot];
    const auto unit = static_cast<GLuint>(1 + map_rows.size() / 2);
    gl::glBindTextureUnit(unit, look.textures[slot]->texture);
    gl::glBindSampler(unit, sampler_for(texture));
    const glm::mat3 rows = transpose(texture.uv_transform);
    map_rows.emplace_back(rows[0], look.textures[slot]->size.x);
    // An image's rows are stored from the top.
    map_rows.emplace_back(glm::vec3(0, 0, 1) - rows[1], look.textures[slot]->size.y);
  }
  uniforms.set("map_rows", map_rows);
}

GLuint ShadingPrograms::sampler_for(const Texture& texture) {
  gl::Sampler& sampler = samplers_[{texture.filter, texture.wrap_u, texture.wrap_v}];
  if (sampler == 0) {
    const bool is_linear = texture.filter == Filter::linear;
    sampler = gl::make_sampler(is_linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST, is_linear ? GL_LINEAR : GL_NEAREST,
                               wrap_mode(texture.wrap_u), wrap_mode(texture.wrap_v));
  }
  return sampler;
}

}  // namespace farframe
