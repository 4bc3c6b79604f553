#include "renderer/scene/view.h"

#include <algorithm>
#include <cmath>

namespace farframe {

View View::resized(int new_width, int new_height) const {
  const glm::vec2 scale = glm::vec2(new_width, new_height) / glm::vec2(width, height);
  return {from_world, unit, perspective, new_width, new_height, focal * scale, center * scale, near, far};
}

View View::cropped(int left, int top, int new_width, int new_height) const {
  return {from_world,
          unit,
          perspective,
          new_width,
          new_height,
          focal,
          center - glm::vec2(left, top),
          near,
          far,
          cropped_away + glm::ivec2(width - new_width, height - new_height)};
}

glm::dmat3 orbit_axes(double azimuth, double elevation) {
  const double a = glm::radians(azimuth), e = glm::radians(elevation);
  const glm::dvec3 right(std::cos(a), 0, -std::sin(a));
  const glm::dvec3 back(std::cos(e) * std::sin(a), std::sin(e), std::cos(e) * std::cos(a));
  return {right, cross(back, right), back};
}

View make_view(const Camera& camera, std::span<const Instance> instances, int width, int height) {
  const glm::dmat3 axes = camera.pose ? glm::dmat3(*camera.pose) : orbit_axes(*camera.azimuth, *camera.elevation);
  const glm::dvec3 eye = camera.pose ? glm::dvec3((*camera.pose)[3]) : *camera.target + axes[2] * *camera.distance;
  double deepest = 0, closest = INFINITY;
  for (const Instance& instance : instances) {
    const Box<double> box{instance.part->mesh->bounds.min, instance.part->mesh->bounds.max};
    const glm::dmat3 linear(instance.transform);
    const glm::dvec3 to_eye = eye - glm::dvec3(instance.transform[3]);
    deepest = std::max(deepest, dot(to_eye, axes[2]) + box.reach(-axes[2] * linear));
    closest = std::min(closest, distance(linear * box.center(), to_eye) + length(linear * box.size()));
  }

  View view{.perspective = camera.projection == Projection::perspective, .width = width, .height = height};
  // The unit lies between the nearest and the farthest things, so that floats hold both.
  const double farthest =
      std::max(std::min(deepest, camera.far.value_or(deepest)), view.perspective ? 0 : *camera.extent);
  closest = view.perspective ? std::min(closest, farthest) : farthest;
  view.unit = farthest > 0 ? std::sqrt(farthest * std::max(closest, 1e-16 * farthest)) : 1;
  const double beyond = farthest > 0 ? 3 * farthest / view.unit : 3;
  view.from_world = glm::dmat4(transpose(axes) / view.unit) * translation_matrix(-eye);
  const auto& [top, right, bottom, left] = camera.margins;
  view.center = glm::dvec2(width, height) * (1.0 + glm::dvec2(left - right, top - bottom)) / 2.0;
  const double focal = view.perspective ? height / 2.0 / std::tan(glm::radians(camera.fov) / 2)
                                        : std::min(width, height) * view.unit / *camera.extent;
  view.focal = glm::dvec2(focal, -focal) * camera.zoom;
  if (const auto& given = camera.intrinsics; given && view.perspective) {
    view.focal = glm::dvec2(given->fx, -given->fy) * camera.zoom;
    view.center = glm::dvec2(given->cx, given->cy) + 0.5;
  }
  // Depth is compared as 1 / distance in floats, which is precise however close the near plane is. An orthographic
  // camera also sees what lies in its own plane.
  const double near = camera.near ? *camera.near / view.unit : view.perspective ? 3e-7 / beyond : -0.01;
  view.near = static_cast<float>(std::clamp(near, view.perspective ? 1e-15 : -1e4, beyond / 1.5));
  view.far = static_cast<float>(std::min(camera.far ? *camera.far / view.unit : beyond, beyond));
  return view;
}

}  // namespace farframe
