#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "renderer/scene/color.h"

namespace farframe {

// A picture file. It is decoded when something first draws it.
struct EncodedImage {
  Bytes bytes;
  // For messages: its name within a model, or its JSON Pointer in a scene.
  std::string name;
  // If it can't be decoded, a scene's own image is an error; a model's is left out with a warning.
  bool in_scene = false;
};

enum class Filter { linear, nearest };
enum class Wrap { repeat, clamp, mirror };

struct Texture {
  std::shared_ptr<const EncodedImage> image;  // Null where the material has no such texture.
  Filter filter = Filter::linear;
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  int uv_set = 0;
  glm::mat3 uv_transform{1};   // Applied to (u, v, 1), with (0, 0) at the bottom left before and after.
  bool ignores_alpha = false;  // Of a colour map: its alpha holds something other than opacity.
  bool ignores_color = false;  // Of a colour map: only its alpha is used.
  // The file does not settle `ignores_alpha`, so an image that plainly shows otherwise overrules it.
  bool alpha_is_guessed = false;

  bool operator==(const Texture&) const = default;
};

// A map multiplies the factor of the same name. Those of colours are sRGB.
enum class TextureSlot {
  color,
  light,  // Multiplies the colour.
  emissive,
  normal,               // Tangent space, with green toward the top of the image.
  bump,                 // Height in red.
  metallic_roughness,   // Roughness in green, metallic in blue.
  occlusion,            // Red dims light from the surroundings.
  opacity,              // Its alpha if it has any below 1, else its red.
  specular_glossiness,  // `specular` in colour, 1 - roughness in alpha.
  specular_strength,    // Alpha.
  specular_tint,
  clearcoat,            // Red.
  clearcoat_roughness,  // Green.
  clearcoat_normal,
  sheen,
  sheen_roughness,        // Alpha.
  transmission,           // Red.
  iridescence,            // Red.
  iridescence_thickness,  // Green, from the least to the most.
  anisotropy,             // Direction in red and green, strength in blue.
  metallic,               // Red. It stands in for the blue of `metallic_roughness`.
  diffuse_transmission,   // Alpha.
  diffuse_transmission_color,
};
constexpr size_t texture_slot_count = 23;

enum class Shading { pbr, phong, unlit, specular_glossiness };

enum class AlphaMode {
  automatic,  // Blends if the opacity, a colour or a texture has alpha below 1.
  opaque,
  mask,  // Whole where alpha reaches `alpha_cutoff`, else absent.
};

struct Material {
  Shading shading = Shading::pbr;
  // Unset means white under a texture or vertex colours, and otherwise the `color` option.
  std::optional<Color> color;
  float opacity = 1;
  AlphaMode alpha_mode = AlphaMode::automatic;
  float alpha_cutoff = 0.5f;

  float metallic = 0;
  float roughness = 0.5f;
  glm::vec3 emissive{0};
  glm::vec3 specular{0.04f};  // For phong and specular_glossiness.
  float shininess = 30;

  // As glTF's KHR_materials_* extensions define them.
  float ior = 1.5f;
  float specular_strength = 1;
  glm::vec3 specular_tint{1};
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  float clearcoat_normal_scale = 1;
  glm::vec3 sheen{0};
  float sheen_roughness = 0;
  float transmission = 0;
  bool has_volume = false;  // The mesh encloses a solid, which bends and absorbs light. Otherwise it is a thin wall.
  glm::vec3 attenuation_color{1};
  float attenuation_distance = 1;  // World units in which white light fades to that colour.
  float dispersion = 0;            // 20 over the Abbe number, of a solid that bends light.
  float diffuse_transmission = 0;  // The share of the diffuse light that leaves by the far side, as through a leaf.
  glm::vec3 diffuse_transmission_color{1};
  float iridescence = 0;
  float iridescence_ior = 1.3f;
  glm::vec2 iridescence_thickness{100, 400};  // Least and most, in nanometres.
  float anisotropy = 0;
  float anisotropy_rotation = 0;  // Radians.

  std::array<Texture, texture_slot_count> textures;
  float normal_scale = 1;
  float bump_scale = 1;  // At 1, black to white is a fiftieth as high as the texture is wide.
  float occlusion_strength = 1;

  // The mesh's colours are sRGB values, which become linear only after they are interpolated.
  bool srgb_vertex_colors = false;
  bool ignores_vertex_colors = false;
  bool double_sided = true;
  bool depth_test = true;
  bool flat_shading = false;
  bool wireframe = false;
  float line_width = 1;  // Pixels.
  // Pixels. Unset picks a size from how densely the points cover the picture.
  std::optional<float> point_size;

  bool operator==(const Material&) const = default;

  Texture& texture(TextureSlot slot) { return textures[static_cast<size_t>(slot)]; }
  const Texture& texture(TextureSlot slot) const { return textures[static_cast<size_t>(slot)]; }
};

using MaterialPtr = std::shared_ptr<const Material>;

}  // namespace farframe
