#pragma once

#include "renderer/scene/vectors.h"

namespace farframe {

enum class LightType { ambient, directional, point, spot };

// In glTF's units: lux for a directional light, candela for a point or a spot.
struct Light {
  LightType type = LightType::directional;
  glm::vec3 color{1};
  double intensity = 1;
  glm::dvec3 position{0};
  glm::dvec3 direction{0, 0, -1};  // The way the light travels.
  double range = 0;                // Where a point or a spot has faded out. Zero is no limit.
  double inner_angle = 0;          // Degrees from a spot's axis, where it starts to fade.
  double outer_angle = 45;
};

}  // namespace farframe
