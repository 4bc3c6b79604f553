#pragma once

#include "renderer/plan/frame.h"

namespace farframe {

// Where a frame's light comes from, besides its lamps, so that rays can be sent there. All is in view space.
class LightSources {
 public:
  struct Glow {
    glm::vec3 position;
    uint32_t id;
  };

  // The roughness at which a panorama has as much detail as its directions were chosen from.
  static constexpr float sky_blur = 0.1f;

  explicit LightSources(const Frame& frame);

  // Directions that are as frequent as the panorama's light from them is strong. Empty if there is none.
  std::span<const glm::vec4> sky_directions() const { return sky_directions_; }
  // At high fidelity, their w is that light's luminance, and these are its colour over that.
  std::span<const glm::vec4> sky_hues() const { return sky_hues_; }
  // The panorama's luminance, summed over the sphere.
  float sky_power() const { return sky_power_; }

  // Whether any surface glows evenly, and brightly enough to light others.
  bool any_glow() const { return !triangles_.empty(); }
  // A place on those, as often as it is bright.
  Glow pick_glow(const glm::vec2& u) const;
  // How often a ray toward a picked place has this direction, per steradian, given where it meets this triangle.
  float glow_density(uint32_t drawable, uint32_t id, const glm::vec3& direction, float distance) const;

 private:
  struct Triangle {
    uint32_t drawable, id;
    double power_so_far;  // Its own included.
  };

  void find_sky(const Frame& frame);
  void find_glows(const Frame& frame);
  std::array<glm::vec3, 3> corners_of(uint32_t drawable, uint32_t id) const;

  const DrawList& list_;
  std::vector<glm::vec4> sky_directions_, sky_hues_;
  float sky_power_ = 0;
  std::vector<float> glows_;  // Each drawable's luminance, or 0 if it is never picked.
  std::vector<Triangle> triangles_;
};

}  // namespace farframe
