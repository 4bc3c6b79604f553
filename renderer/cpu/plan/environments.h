#pragma once

#include <map>

#include "renderer/gl/objects.h"
#include "renderer/scene/material.h"

namespace farframe {

struct ReadyEnvironment {
  gl::Texture sharp;
  gl::Texture blurred;  // PrefilteredPanorama's layers, as a 3D texture.
  std::vector<glm::vec3> light_directions;
  float mean_luminance = 0;
};

// Prefiltered panoramas, each kept for as long as something holds its EncodedImage.
class EnvironmentCache {
 public:
  // Throws an Error if the image can't be used.
  const ReadyEnvironment& prepare(const std::shared_ptr<const EncodedImage>& image);
  void drop_unused();

 private:
  std::map<const EncodedImage*, std::pair<std::weak_ptr<const EncodedImage>, ReadyEnvironment>> entries_;
};

}  // namespace farframe
