#include "renderer/import/gltf/material.h"

#include "renderer/scene/text.h"

namespace farframe::gltf {
namespace {

float fraction(const Json& factor, double fallback) {
  return static_cast<float>(glm::clamp(factor.number(fallback), 0.0, 1.0));
}

Color color_of(const Json& factor) {
  // Some exporters leave out alpha.
  const Color color = factor.size() == 3 ? Color(factor.vector(glm::vec3(1)), 1) : factor.vector(Color(1));
  return glm::clamp(color, 0.0f, 1.0f);
}

// What a surface that is not metal reflects head on.
constexpr float dielectric_reflectance = 0.04f;

// The `metallic` at which some base colour reflects as much diffuse and specular light as given.
float solve_metallic(const glm::vec3& diffuse, const glm::vec3& specular) {
  const auto brightness = [](const glm::vec3& color) {
    return std::sqrt(dot(color * color, {0.299f, 0.587f, 0.114f}));
  };
  const float a = dielectric_reflectance, c = a - brightness(specular);
  if (c >= 0) return 0;
  const float unreflected = 1 - std::max({specular.r, specular.g, specular.b});
  const float b = brightness(diffuse) * unreflected / (1 - a) - c - a;
  return glm::clamp((std::sqrt(b * b - 4 * a * c) - b) / (2 * a), 0.0f, 1.0f);
}

// Reads one material. Each part of the material model, or extension of it, is one function.
class MaterialReader {
 public:
  MaterialReader(const Json& json, Textures& textures, Warnings& warnings)
      : json_(json), textures_(textures), warnings_(warnings) {}

  Surface read() {
    material_.double_sided = json_["doubleSided"].flag(false);
    read_alpha();
    const Json core = json_["pbrMetallicRoughness"], glossy = json_.extension("KHR_materials_pbrSpecularGlossiness");
    if (json_.extension("KHR_materials_unlit")) {
      material_.shading = Shading::unlit;
      read_color(glossy && !core ? glossy["diffuseFactor"] : core["baseColorFactor"],
                 glossy && !core ? glossy["diffuseTexture"] : core["baseColorTexture"]);
    } else {
      // A full metallic-roughness version beside it is better than any conversion.
      if (glossy && !core["metallicRoughnessTexture"]) {
        read_specular_glossiness(glossy);
      } else {
        read_metallic_roughness(core);
      }
      read_emission();
      read_surface_detail();
    }
    return {std::make_shared<const Material>(std::move(material_)), std::move(uv_sets_)};
  }

 private:
  // The first two UV sets to be asked for are kept, so the textures that matter most are read first.
  void read_texture(TextureSlot slot, const Json& reference) {
    if (!reference) return;
    Texture texture = textures_.read(reference);
    if (!texture.image) return;
    const auto place = static_cast<size_t>(std::ranges::find(uv_sets_, texture.uv_set) - uv_sets_.begin());
    if (place == 2) {
      warnings_.add("unsupported", "left out the {}: a material can use only two UV sets", reference.place());
      return;
    }
    if (place == uv_sets_.size()) uv_sets_.push_back(texture.uv_set);
    texture.uv_set = static_cast<int>(place);
    material_.texture(slot) = std::move(texture);
  }

  bool lost_texture(TextureSlot slot, const Json& reference) const {
    return reference && !material_.texture(slot).image;
  }

  void read_alpha() {
    const std::string mode = lower_case(json_["alphaMode"].text(""));
    material_.alpha_mode = mode == "blend"  ? AlphaMode::automatic
                           : mode == "mask" ? AlphaMode::mask
                                            : AlphaMode::opaque;
    material_.alpha_cutoff = static_cast<float>(json_["alphaCutoff"].number(0.5));
  }

  void read_color(const Json& factor, const Json& texture) {
    material_.color = color_of(factor);
    read_texture(TextureSlot::color, texture);
  }

  void read_metallic_roughness(const Json& core) {
    read_color(core["baseColorFactor"], core["baseColorTexture"]);
    material_.metallic = fraction(core["metallicFactor"], 1);
    material_.roughness = fraction(core["roughnessFactor"], 1);
    read_texture(TextureSlot::metallic_roughness, core["metallicRoughnessTexture"]);
    // The factor beside a texture is nearly always 1, which alone would make everything metal.
    if (lost_texture(TextureSlot::metallic_roughness, core["metallicRoughnessTexture"])) material_.metallic = 0;
  }

  void read_specular_glossiness(const Json& glossy) {
    read_color(glossy["diffuseFactor"], glossy["diffuseTexture"]);
    const float glossiness = fraction(glossy["glossinessFactor"], 1);
    if (glossy["specularGlossinessTexture"]) {
      // The factors only scale the texture, so it is taken to hold a half-glossy surface that is not metal.
      material_.roughness = 1 - glossiness / 2;
      warnings_.add("unsupported", "left out specular-glossiness textures; export metallic-roughness materials");
      return;
    }
    const glm::vec3 diffuse = *material_.color, specular = color_of(glossy["specularFactor"]);
    const float metallic = solve_metallic(diffuse, specular);
    material_.roughness = 1 - glossiness;
    material_.metallic = metallic;
    if (metallic == 0) return;
    // The base colour that reflects as much light in all, diffuse and specular together.
    const glm::vec3 reflected = diffuse * (1 - std::max({specular.r, specular.g, specular.b})) + specular;
    const float uncolored = dielectric_reflectance * (1 - metallic);
    material_.color = Color(glm::clamp((reflected - uncolored) / (1 - uncolored), 0.0f, 1.0f), material_.color->a);
  }

  void read_emission() {
    const double strength = json_.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
    constexpr double brightest = 1e9;
    material_.emissive = glm::clamp(json_["emissiveFactor"].vector(glm::dvec3(0)) * strength, 0.0, brightest);
    if (material_.emissive == glm::vec3(0)) return;
    read_texture(TextureSlot::emissive, json_["emissiveTexture"]);
    // Without its texture, the whole surface would glow.
    if (lost_texture(TextureSlot::emissive, json_["emissiveTexture"])) material_.emissive = glm::vec3(0);
  }

  void read_surface_detail() {
    read_texture(TextureSlot::normal, json_["normalTexture"]);
    material_.normal_scale = static_cast<float>(json_["normalTexture"]["scale"].number(1));
    read_texture(TextureSlot::occlusion, json_["occlusionTexture"]);
    material_.occlusion_strength = fraction(json_["occlusionTexture"]["strength"], 1);
  }

  const Json& json_;
  Textures& textures_;
  Warnings& warnings_;
  Material material_;
  std::vector<int> uv_sets_;
};

}  // namespace

const Surface& Materials::surface(const Json& reference) {
  const Surface* surface = &default_;
  read_or_leave_out("a material", warnings_, [&] {
    if (!reference) return;
    const auto [entry, is_new] = surfaces_.try_emplace(reference.index(materials_.size()));
    if (is_new) entry->second = MaterialReader(materials_[entry->first], textures_, warnings_).read();
    surface = &entry->second;
  });
  return *surface;
}

}  // namespace farframe::gltf
