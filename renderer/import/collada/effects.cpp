#include "renderer/import/collada/effects.h"

#include <charconv>
#include <cmath>

#include "base/data_uri.h"
#include "base/text.h"
#include "renderer/import/text_scanner.h"

namespace farframe::collada {
namespace {

const Element& parameter(const Element& effect, std::string_view sid) {
  const Element& profile = effect["profile_COMMON"];
  for (const Element* scope : {&profile["technique"], &profile, &effect}) {
    for (const Element& child : scope->children) {
      if (child.name == "newparam" && child.attribute("sid") == sid) return child;
    }
  }
  return Element::none;
}

// A term holds its value, or names a parameter that does.
const Element& value_of(const Element& term, const Element& effect) {
  const Element& holder = term["param"] ? parameter(effect, term["param"].attribute("ref")) : term;
  for (const Element& child : holder.children) {
    if (child.name == "color" || child.name.starts_with("float")) return child;
  }
  return Element::none;
}

const Element& shader_of(const Element& effect) {
  for (const Element& child : effect["profile_COMMON"]["technique"].children) {
    if (child.name == "phong" || child.name == "blinn" || child.name == "lambert" || child.name == "constant")
      return child;
  }
  return Element::none;
}

// `maya_mirror` is Maya's own switch.
Wrap to_wrap(const Element& mode, const Element& maya_mirror) {
  if (mode.text == "MIRROR" || maya_mirror.text == "1" || equal_ignoring_case(maya_mirror.text, "true"))
    return Wrap::mirror;
  return mode.text == "CLAMP" || mode.text == "BORDER" ? Wrap::clamp : Wrap::repeat;
}

std::string decode_hex(std::string_view text) {
  std::string digits(text), bytes;
  std::erase_if(digits, TextScanner::is_space);
  for (size_t at = 0; at + 2 <= digits.size(); at += 2) {
    uint8_t byte = 0;
    std::from_chars(&digits[at], &digits[at] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

Effects::Effects(Document& document, dcc::Assembler& assembler, Warnings& warnings)
    : document_(document),
      assembler_(assembler),
      warnings_(warnings),
      from_blender_(document.authoring_tool().starts_with("Blender")) {}

const dcc::Look* Effects::look_of(const Element& material) {
  const Element& effect = document_.find("effect", material["instance_effect"].attribute("url"));
  if (!effect) return nullptr;
  const dcc::Look*& look = looks_[&effect];
  if (!look) look = assembler_.keep(read(effect));
  return look;
}

dcc::Look Effects::read(const Element& effect) {
  const Element& shader = shader_of(effect);
  const auto color = [&](std::string_view term) -> std::optional<glm::vec3> { return color_of(shader[term], effect); };
  dcc::Look look{{.linear_colors = from_blender_,
                  .diffuse = color("diffuse"),
                  .specular = shader.name == "lambert" ? glm::vec3(0) : color("specular"),
                  .emissive = color("emission").value_or(glm::vec3(0)),
                  .shininess = number_of(shader["shininess"], effect),
                  .opacity = opacity_of(shader, effect)}};
  ClassicMaterial& classic = look.classic;
  classic.diffuse_map = texture_of(shader["diffuse"], effect, look);
  if (shader["diffuse"]["texture"]) classic.diffuse = glm::vec3(1);  // In case its image is missing.
  classic.diffuse_map.ignores_alpha = !shader["transparent"]["texture"];
  // Blender can't write that link.
  classic.diffuse_map.alpha_is_guessed = from_blender_;
  classic.emissive_map = texture_of(shader["emission"], effect, look);
  classic.opacity_map = texture_of(shader["transparent"], effect, look);
  // The common profile has no relief, so programs put it in their extras.
  const Element& bump = effect.descendant("bump");
  (bump.attribute("bumptype") == "HEIGHTFIELD" ? classic.bump_map : classic.normal_map) =
      texture_of(bump, effect, look);
  if (shader.name == "constant" && !shader["diffuse"]) {
    // Its colour is its emission. SketchUp gives that of its edges as the transparent colour.
    const bool glows = classic.emissive != glm::vec3(0) || classic.emissive_map.image;
    classic.diffuse = glows ? glm::vec3(0) : color("transparent");
    classic.specular = glm::vec3(0);
  }
  return look;
}

std::optional<glm::dvec4> Effects::color_of(const Element& term, const Element& effect) const {
  const Buffer<double> numbers = document_.numbers(value_of(term, effect));
  if (numbers.size() < 3) return std::nullopt;
  return glm::dvec4(numbers[0], numbers[1], numbers[2], numbers.size() > 3 ? numbers[3] : 1);
}

std::optional<float> Effects::number_of(const Element& term, const Element& effect) const {
  return document_.number(value_of(term, effect));
}

std::optional<float> Effects::opacity_of(const Element& shader, const Element& effect) const {
  const Element& transparent = shader["transparent"];
  const std::optional<float> factor = number_of(shader["transparency"], effect);
  if (transparent["texture"]) return factor > 0 ? factor : std::nullopt;
  const std::optional<glm::dvec4> color = color_of(transparent, effect);
  if (!color) return factor.value_or(1) < 1 ? factor : std::nullopt;
  const std::string_view mode = transparent.attribute("opaque");
  constexpr glm::dvec4 luminance(0.212671, 0.715160, 0.072169, 0);
  const double amount = factor.value_or(1) * (mode.starts_with("RGB") ? dot(*color, luminance) : color->a);
  // Rounded, so that white gives exactly 1.
  const auto rounded = static_cast<float>(std::round(amount * 1e5) / 1e5);
  return mode.ends_with("ZERO") ? 1 - rounded : rounded;
}

Texture Effects::texture_of(const Element& term, const Element& effect, dcc::Look& look) {
  const Element& use = term["texture"];
  if (!use) return {};
  // A sampler names a surface, which names an image. Either step may be left out.
  std::string_view name = use.attribute("texture");
  const Element& sampler = parameter(effect, name)["sampler2D"];
  if (sampler) name = sampler["source"] ? sampler["source"].text : sampler["instance_image"].attribute("url");
  if (const Element& surface = parameter(effect, name)["surface"]) name = surface["init_from"].text;
  const Element& image = document_.find("image", name);
  const auto [entry, is_new] = images_.try_emplace(&image);
  if (is_new) entry->second = load(image);
  if (!entry->second) return {};

  // Maya's placement, which other programs write too. It turns about the middle of the image.
  const auto placement = [&](std::string_view key, double fallback) {
    const double value = document_.number(use.descendant(key)).value_or(fallback);
    return static_cast<float>(std::abs(value) < 1e9 ? value : fallback);
  };
  const float angle = glm::radians(placement("rotateUV", 0)), c = std::cos(angle), s = std::sin(angle);
  const glm::mat3 turn{{c, s, 0}, {-s, c, 0}, {(1 - c + s) / 2, (1 - c - s) / 2, 1}};
  const glm::mat3 tiling{{placement("repeatU", 1), 0, 0},
                         {0, placement("repeatV", 1), 0},
                         {placement("offsetU", 0), placement("offsetV", 0), 1}};
  return {.image = entry->second,
          .filter = sampler["magfilter"].text == "NEAREST" ? Filter::nearest : Filter::linear,
          .wrap_u = to_wrap(sampler["wrap_s"], use.descendant("mirrorU")),
          .wrap_v = to_wrap(sampler["wrap_t"], use.descendant("mirrorV")),
          .uv_set = look.use_uv_set(use.attribute("texcoord")),
          .uv_transform = tiling * turn};
}

std::shared_ptr<const EncodedImage> Effects::load(const Element& image) {
  const Element& origin = image["init_from"];
  std::string_view path = origin["ref"] ? origin["ref"].text : origin.text;
  const std::string_view hex = image["data"] ? image["data"].text : origin["hex"].text;
  if (const auto bytes = !hex.empty()        ? Bytes(decode_hex(hex))
                         : is_data_uri(path) ? decode_data_uri(path)
                                             : std::nullopt)
    return std::make_shared<const EncodedImage>(EncodedImage{*bytes, std::string(image.attribute("id"))});
  if (path.starts_with("file://")) path.remove_prefix(7);
  if (!path.empty()) return assembler_.find_image(path);
  warnings_.add("missing_file", "left out a texture that names no file");
  return nullptr;
}

}  // namespace farframe::collada
