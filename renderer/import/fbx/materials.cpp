#include "base/text.h"
#include "renderer/import/fbx/steps.h"

namespace farframe::fbx {
namespace {

using Names = std::initializer_list<std::string_view>;

// Renderers name the same terms with small differences. This is the last part of a name such as
// "3dsMax|Parameters|base_color", in lower case and without gaps.
std::string plain_name(std::string_view property) {
  std::string name = lower_case(property.substr(property.rfind('|') + 1));
  std::erase_if(name, [](char c) { return c == '_' || c == ' '; });
  return name;
}

// The term that a slot for a map feeds: "diffuse" for "texmapdiffuse", and "color" for "texcolormap".
std::string term_of(std::string_view slot) {
  if (slot.ends_with(".shader")) slot.remove_suffix(7);
  for (const std::string_view affix : {"texmap", "map", "tex"}) {
    if (slot.starts_with(affix)) slot.remove_prefix(affix.size());
    if (slot.ends_with(affix)) slot.remove_suffix(affix.size());
  }
  return std::string(slot);
}

double mean(const glm::dvec3& color) {
  return (color.r + color.g + color.b) / 3;
}

class MaterialReader {
 public:
  MaterialReader(const Object& material, bool from_blender, Textures& textures)
      : material_(material), from_blender_(from_blender), textures_(textures) {
    for (const auto& [key, property] : material.properties) {
      if (key.find('|') != std::string_view::npos && property.count > 0) added_.try_emplace(plain_name(key), &property);
    }
    for (const auto& [source, property] : material.sources) {
      const std::string slot = plain_name(property), term = term_of(slot);
      // 3ds Max and Stingray keep maps that are switched off.
      const bool is_off = added_number({slot + "on", "use" + term + "map"}) == 0;
      if (source->kind.ends_with("Texture") && !is_off) maps_.try_emplace(term, source);
    }
  }

  dcc::Look read() {
    read_standard_terms();
    read_added_terms();
    read_maps();
    return std::move(look_);
  }

 private:
  // A colour times its factor, or else the product as older programs stored it.
  std::optional<glm::vec3> standard_color(const std::string& term) const {
    const bool has_product_alone =
        material_.properties.contains(term) && !material_.properties.contains(term + "Color");
    if (has_product_alone) return material_.vector(term);
    if (!material_.property(term + "Color")) return std::nullopt;
    return material_.vector(term + "Color") * material_.number(term + "Factor", 1);
  }

  // The defaults are no guide here, since programs disagree on what the terms mean.
  std::optional<glm::dvec3> stated(std::string_view key) const {
    return material_.properties.contains(key) ? std::optional(material_.vector(key)) : std::nullopt;
  }

  // Transparency is a colour times a factor. Maya leaves the factor at 1 and others the colour unset, so a factor alone
  // counts only below 1. Most programs also write the result, as Opacity.
  std::optional<float> standard_opacity() const {
    const auto opacity = stated("Opacity"), factor = stated("TransparencyFactor"), color = stated("TransparentColor");
    if (opacity && opacity->x < 1) return opacity->x;
    if (factor && factor->x > 0 && factor->x < 1) return 1 - factor->x * (color && !from_blender_ ? mean(*color) : 1);
    if (opacity) return 1;
    return factor && color ? std::optional<float>(1 - factor->x * mean(*color)) : std::nullopt;
  }

  void read_standard_terms() {
    classic_ = {.linear_colors = true,
                .diffuse = standard_color("Diffuse"),
                .specular = standard_color("Specular"),
                .emissive = standard_color("Emissive").value_or(glm::vec3(0)),
                .opacity = standard_opacity()};
    if (const auto shininess = stated("Shininess")) classic_.shininess = shininess->x;
    if (stated("ShininessExponent") || (!classic_.shininess && material_.property("ShininessExponent")))
      classic_.shininess = material_.number("ShininessExponent", 0);
    emission_is_off_ = material_.number("EmissiveFactor", 1) == 0;
    if (!from_blender_) return;
    if (classic_.shininess) classic_.roughness = blender_roughness(*classic_.shininess, 100);
    // Before 2.80 this was the strength of a mirror, which is near enough.
    classic_.metallic = static_cast<float>(material_.number("ReflectionFactor", 0));
  }

  // The first of these that the material has, as a number or as a grey.
  std::optional<float> added_number(Names names) const {
    for (const std::string_view name : names) {
      if (const auto found = added_.find(name); found != added_.end())
        return found->second->count >= 3 ? mean(found->second->numbers) : found->second->numbers.x;
    }
    return std::nullopt;
  }

  std::optional<glm::vec3> added_color(Names names) const {
    for (const std::string_view name : names) {
      if (const auto found = added_.find(name); found != added_.end() && found->second->count >= 3)
        return found->second->numbers;
    }
    return std::nullopt;
  }

  // 3ds Max can keep either in the terms of the other.
  bool roughness_is_glossiness() const { return added_number({"roughnessinv", "useglossiness"}) == 1; }
  bool glossiness_is_roughness() const {
    return added_number({"brdfuseroughness", "useroughness"}) == 1 || added_number({"useglossiness"}) == 2;
  }

  void read_added_terms() {
    if (const auto color = added_color({"basecolor", "diffusecolor", "colordiffuse", "diffuse", "color"}))
      classic_.diffuse = *color * added_number({"base", "baseweight"}).value_or(1);
    if (const auto metallic =
            added_number({"metalness", "metallic", "basemetalness", "reflmetalness", "reflectionmetalness"}))
      classic_.metallic = *metallic;
    if (const auto roughness = added_number({"specularroughness", "reflroughness", "baseroughness", "roughness"})) {
      classic_.roughness = roughness_is_glossiness() ? 1 - *roughness : *roughness;
    } else if (const auto glossiness = added_number({"reflectionglossiness", "reflectglossiness", "glossiness"})) {
      classic_.roughness = glossiness_is_roughness() ? *glossiness : 1 - *glossiness;
    }
    const auto glow = added_color({"emissioncolor", "emitcolor", "emissive"});
    if (const auto weight = added_number({"emission", "emissionweight", "emissiveintensity"}); glow && weight) {
      classic_.emissive = *glow * *weight;
      emission_is_off_ = *weight == 0;
    }
    if (classic_.opacity.value_or(1) < 1) return;
    // Glass is drawn as a faint sheet.
    constexpr float clearest = 0.8f;
    const float transmission =
        added_number({"transmission", "transmissionweight", "refrweight", "refraction"}).value_or(0);
    const float opacity = added_number({"opacity", "geometryopacity", "opacitycolor"}).value_or(1) *
                          (1 - clearest * transmission * added_number({"enabletransmission"}).value_or(1));
    if (opacity > 0 && opacity < 1) classic_.opacity = opacity;
  }

  const Object* linked(Names terms) const {
    for (const std::string_view term : terms) {
      if (const auto found = maps_.find(term); found != maps_.end()) return found->second;
    }
    return nullptr;
  }

  Texture map(Names terms) {
    const Object* source = linked(terms);
    return source ? textures_.read(*source, look_) : Texture{};
  }

  void read_maps() {
    const Names color = {"basecolor", "diffusecolor", "diffuse", "color", "albedo", "base"};
    const Names opacity = {"cutout", "opacity",          "geometryopacity",   "opacitycolor",
                           "alpha",  "transparentcolor", "transparencyfactor"};
    classic_.diffuse_map = map(color);
    // Programs leave the colour black under a texture, which may not have come with the model.
    if (linked(color) && classic_.diffuse == glm::vec3(0)) classic_.diffuse.reset();
    classic_.diffuse_map.ignores_alpha = !linked(opacity) && added_number({"useopacitymap"}) != 1;
    classic_.opacity_map = map(opacity);
    if (linked(opacity)) classic_.opacity.reset();
    if (!emission_is_off_) {
      classic_.emissive_map =
          map({"emissioncolor", "emitcolor", "emissive", "selfillumination", "selfillum", "emissivecolor"});
      if (!classic_.emissive_map.image && added_color({"emissioncolor"}) && !added_number({"emission"}))
        classic_.emissive_map = map({"emission"});
    }
    classic_.normal_map = map({"normal", "norm", "normalcamera"});
    if (!classic_.normal_map.image) classic_.bump_map = map({"bump", "bumpinput", "basebump"});
    if (from_blender_) {
      classic_.roughness_map = map({"shininessexponent", "shininess"});
    } else if (glossiness_is_roughness() && linked({"reflectionglossiness", "glossiness"})) {
      classic_.roughness_map = map({"reflectionglossiness", "glossiness"});
    } else if (!roughness_is_glossiness()) {
      classic_.roughness_map = map({"specularroughness", "reflroughness", "baseroughness", "roughness"});
    }
    classic_.metallic_map =
        from_blender_ ? map({"reflectionfactor"}) : map({"metalness", "metallic", "basemetalness", "reflmetalness"});
  }

  const Object& material_;
  bool from_blender_, emission_is_off_ = false;
  Textures& textures_;
  std::map<std::string, const Property*, std::less<>> added_;  // By their plain names.
  std::map<std::string, const Object*, std::less<>> maps_;     // By their terms.
  dcc::Look look_;
  ClassicMaterial& classic_ = look_.classic;
};

}  // namespace

dcc::Look read_material(const Object& material, bool from_blender, Textures& textures) {
  return MaterialReader(material, from_blender, textures).read();
}

}  // namespace farframe::fbx
