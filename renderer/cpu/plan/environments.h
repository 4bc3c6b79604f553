#pragma once

#include <vector>

#include "renderer/gl/objects.h"
#include "renderer/scene/material.h"

namespace farframe {

struct ReadyEnvironment {
  gl::Texture sharp;
  gl::Texture blurred;  // PrefilteredPanorama's layers, as a 3D texture.
  std::vector<glm::vec3> light_directions;
  float mean_luminance = 0;
};

// Decodes, prefilters and uploads a panorama. Throws an Error if the image can't be used.
ReadyEnvironment load_environment(const EncodedImage& image);

}  // namespace farframe
