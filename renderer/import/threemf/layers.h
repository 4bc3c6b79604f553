#pragma once

#include <span>

#include "renderer/scene/material.h"

namespace farframe::threemf {

// One layer of a multi-property: a texture if it has an image, else a colour.
struct Layer {
  Texture texture;
  glm::bvec2 ends{false};  // Along u and v: past the texture's edges it is clear.
  Color color{1};
  bool multiplies = false;
  bool is_material = false;
};

// The opaque colour of a stack without images, given from the bottom up.
Color blend_colors(std::span<const Layer> layers);

// A material has one colour texture, so a stack with images is drawn into a new one, to serve for coordinates within
// `uvs`. That spends from `pixels_left`. It has no image if too few are left, or an image can't be decoded.
Texture blend_images(std::span<const Layer> layers, const Box<float>& uvs, size_t& pixels_left);

}  // namespace farframe::threemf
