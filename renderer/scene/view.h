#pragma once

#include "renderer/scene/camera.h"
#include "renderer/scene/node.h"

namespace farframe {

// A camera with every choice made. View space looks down -Z with +Y up, and is scaled so that the scene's
// coordinates are near 1, where floats hold them best. Picture coordinates are in pixels from the top left corner.
struct View {
  glm::dmat4 from_world{1};
  double unit = 1;  // World units in one unit of view space.
  bool perspective = true;
  int width = 0;
  int height = 0;
  glm::vec2 focal{1, -1};  // Pixels per unit, at a depth of 1 if in perspective. Y is negative, as rows run down.
  glm::vec2 center{0};
  float near = 0;
  float far = 1;
  glm::ivec2 cropped_away{0};  // Columns and rows.

  // What x and y are divided by at this point.
  float divisor(const glm::vec3& point) const { return perspective ? -point.z : 1; }
  glm::vec2 project(const glm::vec3& point) const { return center + focal * glm::vec2(point) / divisor(point); }
  glm::vec3 unproject(const glm::vec2& pixel, float depth) const {
    return {(pixel - center) / focal * (perspective ? depth : 1), -depth};
  }
  float pixel_size_at(const glm::vec3& point) const { return divisor(point) / focal.x; }
  glm::vec2 uncropped_size() const { return glm::ivec2(width, height) + cropped_away; }

  // The same view at another size.
  View resized(int new_width, int new_height) const;
  // The part of the picture that starts at this pixel.
  View cropped(int left, int top, int new_width, int new_height) const;
};

// The right, up and back of a camera without a pose, as columns. The angles are in degrees.
glm::dmat3 orbit_axes(double azimuth, double elevation);

// `camera` has been through fit_camera.
View make_view(const Camera& camera, std::span<const Instance> instances, int width, int height);

}  // namespace farframe
