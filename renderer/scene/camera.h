#pragma once

#include <optional>

#include "renderer/scene/vectors.h"

namespace farframe {

enum class Projection { perspective, orthographic };

// What a fitted camera keeps in the picture: the scene as it is seen now, or as it would be from any direction.
enum class Fit { view, orbit };

// The shares of the picture that a fitted scene leaves empty. The lens is shifted to the middle of what remains.
struct Margins {
  double top = 0.05, right = 0.05, bottom = 0.05, left = 0.05;

  bool operator==(const Margins&) const = default;
};

// In pixels and OpenCV's conventions, with pixel centres at whole numbers.
struct Intrinsics {
  double fx, fy, cx, cy;
};

// A camera as it was asked for. Whatever is unset is fitted to the scene.
struct Camera {
  Projection projection = Projection::perspective;
  double fov = 30;               // Vertical, in degrees.
  std::optional<double> extent;  // Orthographic: world units across the picture's shorter side.
  // Width over height of the frame that a model's camera was made for. A picture of another shape shows all of it.
  std::optional<double> aspect;
  std::optional<double> near;
  std::optional<double> far;
  std::optional<Intrinsics> intrinsics;  // Instead of `fov`.
  double zoom = 1;                       // Magnifies the picture about its centre.

  // Camera to world: a rotation and a translation. The camera looks down its own -Z.
  std::optional<glm::dmat4> pose;

  // Without a pose, the camera looks at `target` from this direction and distance.
  std::optional<double> azimuth;
  std::optional<double> elevation;
  std::optional<glm::dvec3> target;
  std::optional<double> distance;

  // Whether unset angles are chosen from the scene's shape, or are the usual ones. Unset leaves that to the look.
  std::optional<bool> seeks_best_view;
  Fit fit = Fit::view;
  Margins margins;
};

// The pose at `position` that looks along `forward`, with `up` as nearly up as it can be. They must not be parallel.
inline glm::dmat4 look_along(const glm::dvec3& position, const glm::dvec3& forward, const glm::dvec3& up) {
  const glm::dvec3 back = -normalize(forward), right = normalize(cross(up, back));
  return {{right, 0}, {cross(back, right), 0}, {back, 0}, {position, 1}};
}

}  // namespace farframe
