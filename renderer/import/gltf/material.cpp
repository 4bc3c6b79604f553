#include "renderer/import/gltf/material.h"

#include "base/choice.h"
#include "base/text.h"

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
      if (glossy) {
        read_specular_glossiness(glossy);
      } else {
        read_metallic_roughness(core);
      }
      read_emission();
      read_surface_detail();
      read_specular(json_.extension("KHR_materials_specular"));
      read_glass(json_.extension("KHR_materials_transmission"), json_.extension("KHR_materials_volume"));
      read_diffuse_transmission(json_.extension("KHR_materials_diffuse_transmission"));
      read_clearcoat(json_.extension("KHR_materials_clearcoat"));
      read_sheen(json_.extension("KHR_materials_sheen"));
      read_iridescence(json_.extension("KHR_materials_iridescence"));
      read_anisotropy(json_.extension("KHR_materials_anisotropy"));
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
    material_.shading = Shading::specular_glossiness;
    material_.specular = color_of(glossy["specularFactor"]);
    material_.roughness = 1 - fraction(glossy["glossinessFactor"], 1);
    read_texture(TextureSlot::specular_glossiness, glossy["specularGlossinessTexture"]);
    if (!lost_texture(TextureSlot::specular_glossiness, glossy["specularGlossinessTexture"])) return;
    // The factors beside a texture are nearly always 1, which alone would make a mirror.
    material_.specular = Material().specular;
    material_.roughness = Material().roughness;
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

  void read_specular(const Json& specular) {
    // An index of 0 stands for a very high one.
    const double ior = json_.extension("KHR_materials_ior")["ior"].number(1.5);
    material_.ior = static_cast<float>(ior == 0 ? 1000 : glm::clamp(ior, 1.0, 1000.0));
    material_.specular_strength = fraction(specular["specularFactor"], 1);
    material_.specular_tint = glm::clamp(specular["specularColorFactor"].vector(glm::vec3(1)), 0.f, 1e6f);
    read_texture(TextureSlot::specular_strength, specular["specularTexture"]);
    read_texture(TextureSlot::specular_tint, specular["specularColorTexture"]);
  }

  void read_glass(const Json& transmission, const Json& volume) {
    material_.transmission = fraction(transmission["transmissionFactor"], 0);
    if (material_.transmission == 0) return;
    read_texture(TextureSlot::transmission, transmission["transmissionTexture"]);
    // Rays measure the real thickness, so the file's only says whether there is any.
    material_.has_volume = volume["thicknessFactor"].number(0) > 0;
    const double dispersion = json_.extension("KHR_materials_dispersion")["dispersion"].number(0);
    material_.dispersion = static_cast<float>(glm::clamp(dispersion, 0.0, 100.0));
    if (!volume["attenuationDistance"]) return;
    material_.attenuation_color = color_of(volume["attenuationColor"]);
    material_.attenuation_distance =
        static_cast<float>(glm::clamp(volume["attenuationDistance"].number(), 1e-20, 1e20));
  }

  void read_diffuse_transmission(const Json& scatter) {
    material_.diffuse_transmission = fraction(scatter["diffuseTransmissionFactor"], 0);
    if (material_.diffuse_transmission == 0) return;
    material_.diffuse_transmission_color = color_of(scatter["diffuseTransmissionColorFactor"]);
    read_texture(TextureSlot::diffuse_transmission, scatter["diffuseTransmissionTexture"]);
    read_texture(TextureSlot::diffuse_transmission_color, scatter["diffuseTransmissionColorTexture"]);
  }

  void read_clearcoat(const Json& coat) {
    material_.clearcoat = fraction(coat["clearcoatFactor"], 0);
    if (material_.clearcoat == 0) return;
    material_.clearcoat_roughness = fraction(coat["clearcoatRoughnessFactor"], 0);
    material_.clearcoat_normal_scale = static_cast<float>(coat["clearcoatNormalTexture"]["scale"].number(1));
    read_texture(TextureSlot::clearcoat, coat["clearcoatTexture"]);
    read_texture(TextureSlot::clearcoat_roughness, coat["clearcoatRoughnessTexture"]);
    read_texture(TextureSlot::clearcoat_normal, coat["clearcoatNormalTexture"]);
  }

  void read_sheen(const Json& sheen) {
    if (sheen["sheenColorFactor"]) material_.sheen = color_of(sheen["sheenColorFactor"]);
    if (material_.sheen == glm::vec3(0)) return;
    material_.sheen_roughness = fraction(sheen["sheenRoughnessFactor"], 0);
    read_texture(TextureSlot::sheen, sheen["sheenColorTexture"]);
    read_texture(TextureSlot::sheen_roughness, sheen["sheenRoughnessTexture"]);
  }

  void read_iridescence(const Json& film) {
    material_.iridescence = fraction(film["iridescenceFactor"], 0);
    if (material_.iridescence == 0) return;
    material_.iridescence_ior = static_cast<float>(glm::clamp(film["iridescenceIor"].number(1.3), 1.0, 10.0));
    const glm::dvec2 thickness(film["iridescenceThicknessMinimum"].number(100),
                               film["iridescenceThicknessMaximum"].number(400));
    material_.iridescence_thickness = glm::clamp(thickness, 0.0, 1e5);
    read_texture(TextureSlot::iridescence, film["iridescenceTexture"]);
    read_texture(TextureSlot::iridescence_thickness, film["iridescenceThicknessTexture"]);
  }

  void read_anisotropy(const Json& grain) {
    material_.anisotropy = fraction(grain["anisotropyStrength"], 0);
    if (material_.anisotropy == 0) return;
    material_.anisotropy_rotation = static_cast<float>(grain["anisotropyRotation"].number(0));
    read_texture(TextureSlot::anisotropy, grain["anisotropyTexture"]);
    // Its direction follows the UVs even with no texture.
    if (uv_sets_.empty()) uv_sets_.push_back(0);
  }

  const Json& json_;
  Textures& textures_;
  Warnings& warnings_;
  Material material_;
  std::vector<int> uv_sets_;
};

}  // namespace

void Materials::choose_variant(const Json& root, const ModelOptions& options, Model& model) {
  read_or_leave_out("the material variants", warnings_, [&] {
    for (const Json& variant : root.extension("KHR_materials_variants")["variants"].items()) {
      model.variants.emplace_back(variant["name"].text(""));
    }
  });
  if (options.variant) variant_ = choose_by_name_or_number("variant", *options.variant, model.variants, 0);
}

Json Materials::reference_in(const Json& primitive) const {
  if (!variant_) return primitive["material"];
  for (const Json& mapping : primitive.extension("KHR_materials_variants")["mappings"].items()) {
    if (std::ranges::count(mapping["variants"].numbers(), static_cast<double>(*variant_)) > 0)
      return mapping["material"];
  }
  return primitive["material"];
}

const Surface& Materials::surface(const Json& primitive) {
  const Surface* surface = &default_;
  read_or_leave_out("a material", warnings_, [&] {
    const Json reference = reference_in(primitive);
    if (!reference) return;
    const auto [entry, is_new] = surfaces_.try_emplace(reference.index(materials_.size()));
    if (is_new) entry->second = MaterialReader(materials_[entry->first], textures_, warnings_).read();
    surface = &entry->second;
  });
  return *surface;
}

}  // namespace farframe::gltf
