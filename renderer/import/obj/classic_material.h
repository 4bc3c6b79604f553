#pragma once

#include <span>

#include "base/error.h"
#include "renderer/scene/material.h"

namespace farframe {

// A material as MTL, Collada, FBX and their like state it: Phong's terms, and perhaps a few physical ones.
// The values are untrusted.
struct ClassicMaterial {
  // Blender writes linear colours, and its own roughness as a shininess. Most programs write colours as shown.
  bool linear_colors = false;
  std::optional<glm::vec3> diffuse, specular;
  glm::vec3 emissive{0};
  std::optional<float> shininess, roughness, opacity;
  float metallic = 0;
  float bump_scale = 1, normal_scale = 1;
  // The diffuse map's alpha is opacity, unless it `ignores_alpha` or another image is the opacity map.
  Texture diffuse_map, opacity_map, emissive_map, roughness_map, metallic_map;
  // Files mix these two up, so drawing goes by what the image holds.
  Texture normal_map, bump_map;
};

// Undoes Blender's way of writing a roughness as a shininess, which runs up to `shiniest`.
float blender_roughness(float shininess, float shiniest);

// Programs disagree about which end of the scale is opaque. If some of a file's materials would be invisible and none
// opaque, this turns the scale round.
void mend_opacities(std::span<ClassicMaterial* const> materials, Warnings& warnings);

MaterialPtr to_pbr(const ClassicMaterial& classic);

}  // namespace farframe
