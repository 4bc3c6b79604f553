#pragma once

#include "renderer/cpu/trace/ray_caster.h"

namespace farframe {

// The soft shadow on an unseen floor under the scene's lowest point.
class GroundShadow {
 public:
  // `bounds` is the scene's, in world space.
  GroundShadow(const Box<double>& bounds, const View& view, const RayCaster& caster);

  // From 0 for no shadow toward 1 for black.
  float darkness_at(const glm::vec2& pixel) const;

 private:
  static constexpr int cells = 144;

  void blur(int step);

  const View& view_;
  glm::mat3 to_floor_;  // View space to the floor's, where x and z count cells and y is the height above it.
  glm::vec3 floor_origin_;
  std::vector<float> darkness_;
};

}  // namespace farframe
