#include "renderer/gl/programs.h"

#include <fmt/format.h>

namespace farframe::gl {
namespace {

// The features that differ from one picture to another, and from one material to another.
constexpr uint picture_features = sky_feature - 1;
constexpr uint material_features = eye_feature - unlit_feature;

std::string join_files(std::initializer_list<std::string_view> names) {
  static const std::map<std::string_view, std::string_view> files = {
#include "embedded/gl_shaders.inc"
#include "embedded/shading.inc"
  };
  std::string text;
  for (const std::string_view name : names) text += files.at(std::string(name) + ".glsl");
  return text;
}

std::string slot_constants() {
  // clang-format off
#define SLOT(name) {#name, TextureSlot::name}
  constexpr std::pair<std::string_view, TextureSlot> slots[] = {
      SLOT(color), SLOT(light), SLOT(emissive), SLOT(normal), SLOT(bump), SLOT(metallic_roughness), SLOT(occlusion),
      SLOT(opacity), SLOT(specular_glossiness), SLOT(specular_strength), SLOT(specular_tint), SLOT(clearcoat),
      SLOT(clearcoat_roughness), SLOT(clearcoat_normal), SLOT(sheen), SLOT(sheen_roughness), SLOT(transmission),
      SLOT(iridescence), SLOT(iridescence_thickness), SLOT(anisotropy), SLOT(metallic),
      SLOT(diffuse_transmission), SLOT(diffuse_transmission_color)};
#undef SLOT
  // clang-format on
  static_assert(std::size(slots) == texture_slot_count);
  std::string text;
  for (const auto& [name, slot] : slots) text += fmt::format("const int {}_slot = {};\n", name, static_cast<int>(slot));
  return text;
}

// shaders/host.glsl says what these mean.
struct Variant {
  uint certain_features = 0, possible_features = 0, certain_maps = 0, possible_maps = 0;
};

std::string shading_source(const Variant& variant) {
  return fmt::format(
             "const uint certain_features = {}u, possible_features = {}u, certain_maps = {}u, possible_maps = {}u;\n",
             variant.certain_features, variant.possible_features, variant.certain_maps, variant.possible_maps) +
         slot_constants() +
         join_files({"host", "maps", "material", "microfacets", "thin_film", "reflection", "studio", "environment",
                     "lights", "tone_mapping", "shade"});
}

std::string cavity_source(bool runs_on_cells) {
  return fmt::format("const bool runs_on_cells = {};\n", runs_on_cells) +
         join_files({"samples", "cavity_host", "cavities"});
}

Program compile(std::string_view vertex_file, const std::string& fragment_source) {
  const std::string common = join_files({"language", "interface", "inputs", "tile"});
  return make_program(common + join_files({vertex_file}), common + fragment_source);
}

}  // namespace

Programs::Programs(Compiling compiling)
    : compiling_(compiling),
      composing_(compile("cover.vert", shading_source({.possible_features = picture_features}) + cavity_source(false) +
                                           join_files({"compose.frag"}))) {
  for (int pass = 0; pass < cavity_pass_count; ++pass) {
    for_cavities_[pass] = compile("cover.vert", fmt::format("const int cavity_pass = {};\n", pass) +
                                                    cavity_source(true) + join_files({"cavity_passes.frag"}));
  }
  if (compiling != Compiling::general) return;
  for (const uint features : {0u, mask_feature}) for_surfaces(features, 0);
}

GLuint Programs::for_surfaces(uint32_t features, uint32_t maps) {
  const Variant variant = compiling_ == Compiling::specialized
                              ? Variant{.certain_features = features, .certain_maps = maps}
                              : Variant{.certain_features = features & mask_feature,
                                        .possible_features = (picture_features | material_features) & ~mask_feature,
                                        .possible_maps = (1u << map_count) - 1};
  const std::pair key(variant.certain_features, variant.certain_maps);
  if (const auto known = for_surfaces_.find(key); known != for_surfaces_.end()) return known->second;
  // Each takes megabytes in a software driver, and scenes can ask for any number.
  constexpr size_t most_programs = 64;
  if (for_surfaces_.size() == most_programs) for_surfaces_.clear();
  const std::string source = ((features & mask_feature) != 0 ? "#define IS_MASKED\n" : "") + shading_source(variant) +
                             join_files({"surface.frag"});
  return for_surfaces_.emplace(key, compile("surface.vert", source)).first->second;
}

}  // namespace farframe::gl
