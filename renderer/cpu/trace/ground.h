#pragma once

#include "renderer/cpu/trace/ray_scene.h"

namespace farframe {

// The shadow on an unseen floor under the scene's lowest point: a wide, soft one, and a dark line where things touch.
// Each is the share of the sky that nearby surfaces hide, traced on a grid of its own and blurred.
class GroundShadow {
 public:
  // `bounds` is the scene's, in world space.
  GroundShadow(const Box<double>& bounds, const View& view, const RayScene& scene);

  // Lays the shadow over what lies behind the scene, in whole rows from `top` down.
  void darken(int top, std::span<glm::vec4> backdrop) const;

 private:
  struct Style {
    int cells;       // Along the grid's longer side.
    int rays;        // From each.
    double reach;    // How far sideways they look, as a share of ground_reach.
    float steepest;  // The sine of the angle from upright within which they all look equally far.
    float darkness;  // Where they are all blocked.
    float margin;    // It fades out over this share of the picture, whose edge would otherwise show on a page.
  };

  class Layer {
   public:
    Layer(const Style& style, const Box<double>& bounds, const View& view, const RayScene& scene);

    // Multiplies each pixel's value by the share of light that is left.
    void dim_row(int y, std::span<float> light) const;

   private:
    void blur(int step);

    const View& view_;
    glm::ivec2 cells_;
    glm::mat3 to_floor_;  // View space to the floor's, where x and z count cells and y is the height above it.
    glm::vec3 floor_origin_;
    std::vector<float> darkness_, column_fades_;
    float margin_;  // In pixels.
  };

  int width_;
  std::array<Layer, 2> layers_;
};

}  // namespace farframe
