#include "renderer/import/obj/classic_material.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "renderer/image/decode.h"

namespace farframe {
namespace {

// NaN becomes zero.
float within(float value, float highest) {
  return value > 0 ? std::min(value, highest) : 0;
}

float brightest(const glm::vec3& color) {
  return std::max({color.r, color.g, color.b});
}

glm::vec3 to_linear(const glm::vec3& color, bool is_linear, float highest) {
  const glm::vec3 kept{within(color.r, highest), within(color.g, highest), within(color.b, highest)};
  return is_linear ? kept : glm::vec3(from_srgb({kept, 1}));
}

float roughness_of(const ClassicMaterial& classic) {
  if (classic.roughness) return within(*classic.roughness, 1);
  // The width of a Blinn-Phong highlight as a microfacet slope (Walter et al. 2007), whose root is the roughness.
  const float glossy =
      classic.shininess ? std::pow(2 / (within(*classic.shininess, 1e4) + 2), 0.25f) : Material{}.roughness;
  // A pbr highlight can't be dimmed, so a faint one is spread out.
  return classic.specular ? glm::mix(1.f, glossy, within(4 * brightest(*classic.specular), 1)) : glossy;
}

bool can_be_drawn(const Texture& texture) {
  return texture.image && read_image_header(texture.image->bytes.view());
}

std::shared_ptr<const EncodedImage> white_image() {
  static const auto image = std::make_shared<const EncodedImage>(EncodedImage{Bytes(std::string("P5 1 1 255\n\xff"))});
  return image;
}

// Many programs put normal maps in the slot for heights. The name decides where the content leaves doubt.
bool is_named_as_normal_map(const EncodedImage& image) {
  const std::string name = lower_case(image.name.substr(image.name.find_last_of("/\\") + 1));
  constexpr std::string_view signs[] = {"norm", "nrm", "_nor_", "_nor.", "_ddn", "_n.", "_nm."};
  return std::ranges::any_of(signs, [&](std::string_view sign) { return name.find(sign) != std::string::npos; });
}

}  // namespace

float blender_roughness(float shininess, float shiniest) {
  return 1 - std::sqrt(within(shininess / shiniest, 1));
}

void mend_opacities(std::span<ClassicMaterial* const> materials, Warnings& warnings) {
  const auto is_stated = [](const ClassicMaterial* material) {
    return material->opacity && !material->opacity_map.image;
  };
  const auto is_invisible = [&](const ClassicMaterial* material) {
    return is_stated(material) && *material->opacity <= 0;
  };
  const auto is_opaque = [&](const ClassicMaterial* material) {
    return is_stated(material) && *material->opacity >= 1;
  };
  if (std::ranges::none_of(materials, is_invisible) || std::ranges::any_of(materials, is_opaque)) return;
  for (ClassicMaterial* material : materials) {
    if (is_stated(material)) material->opacity = 1 - *material->opacity;
  }
  warnings.add("invisible_material", "read transparency as opacity, since materials would have been invisible");
}

MaterialPtr to_pbr(const ClassicMaterial& classic) {
  Material material{.metallic = within(classic.metallic, 1), .roughness = roughness_of(classic)};

  // In the programs that write these files a texture takes the colour's place, whatever the colour was left at.
  material.texture(TextureSlot::color) = classic.diffuse_map;
  if (classic.diffuse && !can_be_drawn(classic.diffuse_map)) {
    material.color = Color(to_linear(*classic.diffuse, classic.linear_colors, 1), 1);
  }
  material.texture(TextureSlot::emissive) = classic.emissive_map;
  material.emissive =
      can_be_drawn(classic.emissive_map) ? glm::vec3(1) : to_linear(classic.emissive, classic.linear_colors, 100);

  material.opacity = within(classic.opacity.value_or(1), 1);
  if (classic.opacity_map.image && material.opacity == 0) material.opacity = 1;
  if (classic.opacity_map.image) {
    const bool is_in_color_map = classic.opacity_map.image == classic.diffuse_map.image;
    material.texture(TextureSlot::color).ignores_alpha = !is_in_color_map;
    material.texture(TextureSlot::color).alpha_is_guessed = false;
    if (!is_in_color_map) material.texture(TextureSlot::opacity) = classic.opacity_map;
  }

  const float bump_scale = std::isfinite(classic.bump_scale) ? classic.bump_scale : 1;
  if (classic.normal_map.image) {
    material.texture(TextureSlot::normal) = classic.normal_map;
    material.normal_scale = within(classic.normal_scale, 100);
  } else if (classic.bump_map.image) {
    const bool is_normal = is_named_as_normal_map(*classic.bump_map.image);
    material.texture(is_normal ? TextureSlot::normal : TextureSlot::bump) = classic.bump_map;
    (is_normal ? material.normal_scale : material.bump_scale) = bump_scale;
  }
  if (can_be_drawn(classic.roughness_map)) {
    material.texture(TextureSlot::metallic_roughness) = classic.roughness_map;
    material.roughness = 1;
  }
  if (can_be_drawn(classic.metallic_map)) {
    // One image for both is packed as glTF's are, which the slot for roughness reads whole.
    if (classic.metallic_map != classic.roughness_map) material.texture(TextureSlot::metallic) = classic.metallic_map;
    material.metallic = 1;
  } else if (material.metallic > 0 && material.texture(TextureSlot::metallic_roughness).image) {
    // Or the grey of the roughness map would scale `metallic` too.
    material.texture(TextureSlot::metallic) = {.image = white_image(), .uv_set = classic.roughness_map.uv_set};
  }
  return std::make_shared<const Material>(std::move(material));
}

}  // namespace farframe
