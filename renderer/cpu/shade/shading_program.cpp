#include "renderer/cpu/shade/shading_program.h"

#include <algorithm>

#include "base/limits.h"
#include "renderer/image/prefilter.h"

namespace farframe {
namespace {

// clang-format off
const char* const constants_source =
#include "embedded/constants.glsl.inc"
    ;
const char* const vertex_source =
#include "embedded/fill.vert.glsl.inc"
    ;
const char* const fragment_source =
#include "embedded/point.glsl.inc"
#include "embedded/maps.glsl.inc"
#include "embedded/material.glsl.inc"
#include "embedded/microfacets.glsl.inc"
#include "embedded/thin_film.glsl.inc"
#include "embedded/reflection.glsl.inc"
#include "embedded/environment.glsl.inc"
#include "embedded/lights.glsl.inc"
#include "embedded/tone_mapping.glsl.inc"
#include "embedded/shade.frag.glsl.inc"
    ;
// clang-format on

constexpr std::string_view slot_names[texture_slot_count] = {"COLOR",
                                                             "LIGHT",
                                                             "EMISSIVE",
                                                             "NORMAL",
                                                             "BUMP",
                                                             "METALLIC_ROUGHNESS",
                                                             "OCCLUSION",
                                                             "OPACITY",
                                                             "SPECULAR_GLOSSINESS",
                                                             "SPECULAR_STRENGTH",
                                                             "SPECULAR_TINT",
                                                             "CLEARCOAT",
                                                             "CLEARCOAT_ROUGHNESS",
                                                             "CLEARCOAT_NORMAL",
                                                             "SHEEN",
                                                             "SHEEN_ROUGHNESS",
                                                             "TRANSMISSION",
                                                             "IRIDESCENCE",
                                                             "IRIDESCENCE_THICKNESS",
                                                             "ANISOTROPY",
                                                             "METALLIC"};

// As the shaders declare them.
enum TextureUnit { sharp_environment_unit = 1, blurred_environment_unit = 2, first_map_unit = 3 };

// Like most untextured models: no metal, and the usual colourless polish. That takes a quarter off the shader.
bool is_plain(const ShadingGroup& group) {
  const Material& material = group.material;
  static const Material usual;
  return material.shading == Shading::pbr && !group.is_textured() && material.metallic == 0 &&
         material.ior == usual.ior && material.specular_tint == usual.specular_tint &&
         material.specular_strength == usual.specular_strength;
}

// Whether a map that holds directions lies turned or mirrored on the mesh's UVs.
bool has_turned_maps(const ShadingGroup& group) {
  using enum TextureSlot;
  return std::ranges::any_of(std::array{normal, bump, clearcoat_normal, anisotropy}, [&](TextureSlot slot) {
    const glm::mat3& transform = group.material.texture(slot).uv_transform;
    return transform[0][1] != 0 || transform[1][0] != 0 || transform[0][0] < 0 || transform[1][1] < 0;
  });
}

std::string defines_for(const PointList& list, const Frame& frame, ShaderOutput output) {
  std::string lines = fmt::format("#define COLUMNS {}\n#define PAGE_SIZE {}\n", page_columns, page_size);
  const auto define = [&](bool holds, std::string_view name) {
    if (holds) lines.append("#define ").append(name).append("\n");
  };
  const auto has = [&](Attribute attribute) { return !list.attributes[attribute].empty(); };
  const ShadingGroup& group = frame.groups[list.group];
  const Material& material = group.material;
  const Scene& scene = frame.scene;
  const bool is_unlit = material.shading == Shading::unlit, is_lobe = output == ShaderOutput::normal_and_roughness;
  const bool is_lit = !is_unlit && !is_lobe, is_shown = output == ShaderOutput::display_color;
  define(is_lobe, "LOBE");
  define(output == ShaderOutput::radiance, "RADIANCE");
  define(group.is_sky, "SKY");
  define(is_unlit, "UNLIT");
  define(is_unlit && material.emissive != glm::vec3(0), "UNLIT_GLOW");
  define(material.shading == Shading::phong, "PHONG");
  define(material.shading == Shading::specular_glossiness, "SPECULAR_GLOSSINESS");
  define(is_plain(group), "PLAIN");
  define(is_shown && material.alpha_mode == AlphaMode::automatic, "BLEND");
  define(is_shown && material.alpha_mode == AlphaMode::mask, "MASK");
  define(group.has_point_colors, "POINT_COLORS");
  define(material.srgb_vertex_colors, "SRGB_POINT_COLORS");
  define(material.texture(TextureSlot::color).ignores_alpha, "COLOR_MAP_IS_OPAQUE");
  define(group.tangent_uv_set.has_value(), "TANGENTS");
  define(has_turned_maps(group), "TURNED_MAPS");
  define(material.clearcoat > 0, "CLEARCOAT");
  define(material.sheen != glm::vec3(0), "SHEEN");
  define(material.iridescence > 0, "IRIDESCENCE");
  define(material.anisotropy > 0, "ANISOTROPY");
  define(has(transmission_attribute), "TRANSMISSION");
  define(has(surroundings_attribute), "TRACED_SURROUNDINGS");
  define(has(reflection_attribute), "TRACED_BOUNCES");
  define(has(shadows_attribute), "TRACED_SHADOWS");
  define(is_lit && scene.environment() == Environment::Kind::studio, "STUDIO");
  define(is_lit && frame.environment, fmt::format("PANORAMA {}", PrefilteredPanorama::layer_count));
  define(is_lit && !group.is_sky && !scene.lights.empty(), fmt::format("LIGHTS {}", limits::lights));
  define(is_lit && is_shown && scene.settings.tone_mapping == ToneMapping::neutral, "TONE_NEUTRAL");
  define(is_lit && is_shown && scene.settings.tone_mapping == ToneMapping::aces, "TONE_ACES");
  define(group.texture(TextureSlot::opacity) && group.texture(TextureSlot::opacity)->has_alpha, "OPACITY_IN_ALPHA");
  int maps = 0;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    if (!group.textures[slot]) continue;
    lines += fmt::format("#define {0}_MAP {1}\n#define {0}_UV uv{2}_attribute\n", slot_names[slot], maps++,
                         material.textures[slot].uv_set);
  }
  define(maps > 0, fmt::format("MAPS {}", maps));
  return lines;
}

GLenum wrap_mode(Wrap wrap) {
  return wrap == Wrap::clamp ? GL_CLAMP_TO_EDGE : wrap == Wrap::mirror ? GL_MIRRORED_REPEAT : GL_REPEAT;
}

}  // namespace

void ShadingPrograms::use(const PointList& list, const Frame& frame, ShaderOutput output) {
  // Each holds a megabyte or so of machine code, and uploads can ask for no end of kinds.
  constexpr size_t most_programs = 128;
  const std::string defines = defines_for(list, frame, output);
  if (programs_.size() >= most_programs && !programs_.contains(defines)) programs_.clear();
  gl::Program& program = programs_[defines];
  if (program == 0) {
    const std::string shared = defines + constants_source;
    program = gl::make_program(shared + vertex_source, shared + fragment_source);
  }
  gl::glUseProgram(program);

  const ShadingGroup& group = frame.groups[list.group];
  set_shading_inputs(program, group, frame);
  if (frame.environment) {
    for (const TextureUnit unit : {sharp_environment_unit, blurred_environment_unit}) {
      gl::glBindTextureUnit(unit,
                            unit == sharp_environment_unit ? frame.environment->sharp : frame.environment->blurred);
      gl::glBindSampler(unit, panorama_sampler_);
    }
  }
  GLuint unit = first_map_unit;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    if (!group.textures[slot]) continue;
    gl::glBindTextureUnit(unit, group.textures[slot]->texture);
    gl::glBindSampler(unit++, sampler_for(group.material.textures[slot], static_cast<TextureSlot>(slot)));
  }
}

GLuint ShadingPrograms::sampler_for(const Texture& texture, TextureSlot slot) {
  // Blending two mipmap levels doubles a read's cost in software. Only colour and relief show the step between them.
  const bool blends_levels = slot == TextureSlot::color || slot == TextureSlot::normal || slot == TextureSlot::bump;
  const bool is_linear = texture.filter == Filter::linear;
  const GLenum minify = !is_linear ? GL_NEAREST : blends_levels ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_NEAREST;
  gl::Sampler& sampler = samplers_[{minify, texture.wrap_u, texture.wrap_v}];
  if (sampler == 0) {
    sampler = gl::make_sampler(minify, is_linear ? GL_LINEAR : GL_NEAREST, wrap_mode(texture.wrap_u),
                               wrap_mode(texture.wrap_v));
  }
  return sampler;
}

}  // namespace farframe
