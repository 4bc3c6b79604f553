#pragma once

#include <span>

#include "renderer/scene/material.h"

namespace farframe::threemf {

// One layer of a multi-property: an image if it has one, else a colour.
struct Layer {
  std::shared_ptr<const EncodedImage> image;
  Color color{1};
  bool multiplies = false;
};

// The opaque colour of a stack without images, given from the bottom up.
Color blend_colors(std::span<const Layer> layers);

// A material has one colour texture, so a stack with images is drawn into a new one. That spends from `pixels_left`.
// Null if too few are left, or an image can't be decoded.
std::shared_ptr<const EncodedImage> blend_images(std::span<const Layer> layers, size_t& pixels_left);

}  // namespace farframe::threemf
