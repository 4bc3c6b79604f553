#pragma once

#include "renderer/image/panorama.h"

namespace farframe {

// What the shader and the tracer need of a panorama.
struct PrefilteredPanorama {
  static constexpr int width = 256, height = 128, layer_count = 11;

  // Layer i is the panorama as a surface of roughness (i + 1) / 10 reflects it. The last is what a matte one receives.
  std::vector<Panorama> layers;
  // Directions that are as frequent as the light from them is strong.
  std::vector<glm::vec3> light_directions;
  float mean_luminance = 0;
};

PrefilteredPanorama prefilter(const Panorama& panorama);

}  // namespace farframe
