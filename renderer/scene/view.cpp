#include "renderer/scene/view.h"

#include <algorithm>
#include <cmath>

#include "renderer/scene/framing.h"

namespace farframe {
namespace {

// The share of the picture's width or height that a fitted outline spans.
constexpr double fill = 0.9;

// The instances' extreme points, in coordinates along a camera's axes.
class Outline {
 public:
  Outline(std::span<const Instance> instances, const glm::dmat3& axes) : instances_(instances), axes_(axes) {
    for (int axis = 0; axis < 3; ++axis) {
      box_.add(extreme(axis, 1, 0));
      box_.add(extreme(axis, -1, 0));
    }
  }

  // The point that a plane meets first, coming from one side of `axis` and leaning toward the camera by `slope`.
  glm::dvec3 extreme(int axis, double side, double slope) const {
    if (instances_.empty()) return glm::dvec3(0);
    return farthest_point(instances_, side * axes_[axis] + slope * axes_[2], Strays::left_out) * axes_;
  }

  const Box<double>& box() const { return box_; }
  double size() const { return box_.longest_side() > 0 ? box_.longest_side() : 1; }

 private:
  std::span<const Instance> instances_;
  glm::dmat3 axes_;
  Box<double> box_;
};

// How far back an eye must be to hold the outline within `slope` of its axis: one at `across`, or wherever is best.
double eye_depth(const Outline& outline, int axis, double slope, std::optional<double> across) {
  const glm::dvec3 high = outline.extreme(axis, 1, slope), low = outline.extreme(axis, -1, slope);
  if (!across) return (high[axis] - low[axis]) / (2 * slope) + (high.z + low.z) / 2;
  return std::max((high[axis] - *across) / slope + high.z, (*across - low[axis]) / slope + low.z);
}

// Where along `axis` an eye at `depth` sees the outline reach equally far to both sides.
double eye_across(const Outline& outline, int axis, double depth, double slope) {
  double across = 0;
  for (int round = 0; round < 5; ++round) {
    const glm::dvec3 high = outline.extreme(axis, 1, slope), low = outline.extreme(axis, -1, slope);
    const double before = std::exchange(slope, (high[axis] - low[axis]) / (2 * depth - high.z - low.z));
    across = high[axis] - slope * (depth - high.z);
    if (std::abs(slope - before) <= 0.01 * slope) break;
  }
  return across;
}

double fitted_extent(const Outline& outline, const glm::dvec3& middle, const glm::dvec2& picture) {
  const glm::dvec2 reach = max(outline.box().max - middle, middle - outline.box().min);
  const glm::dvec2 needed = 2.0 * reach / fill / picture * std::min(picture.x, picture.y);
  return std::max(needed.x, needed.y) > 1e-9 * outline.size() ? std::max(needed.x, needed.y) : outline.size();
}

// Sets the lens so that the picture shows all of the frame that the camera was made for.
void hold_frame(Camera& camera, double aspect, const glm::dvec2& picture) {
  const double widening = std::max(1.0, aspect * picture.y / picture.x);
  if (camera.projection == Projection::perspective) {
    if (widening > 1) camera.fov = glm::degrees(2 * std::atan(widening * std::tan(glm::radians(camera.fov) / 2)));
  } else if (camera.extent) {
    *camera.extent *= widening / std::min(aspect, 1.0) * std::min(picture.x, picture.y) / picture.y;
  }
}

}  // namespace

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

Camera fit_camera(const Settings& settings, std::span<const Instance> instances) {
  Camera camera = settings.camera;
  camera.azimuth = camera.azimuth.value_or(30);
  camera.elevation = camera.elevation.value_or(20);
  const bool perspective = camera.projection == Projection::perspective;
  const glm::dvec2 picture(settings.output.width, settings.output.height);
  if (const auto aspect = std::exchange(camera.aspect, std::nullopt)) hold_frame(camera, *aspect, picture);
  const double half_height = std::tan(glm::radians(camera.fov) / 2);
  if (camera.pose) {
    const glm::dmat3 axes(*camera.pose);
    if (!perspective && !camera.extent) {
      camera.extent = fitted_extent(Outline(instances, axes), glm::dvec3((*camera.pose)[3]) * axes, picture);
    }
    return camera;
  }
  if (camera.distance && !perspective && !camera.extent) {
    camera.extent = 2 * *camera.distance * half_height * std::min(picture.x, picture.y) / picture.y;
  }
  if (camera.target && camera.distance) return camera;

  const glm::dmat3 axes = orbit_axes(*camera.azimuth, *camera.elevation);
  const Outline outline(instances, axes);
  glm::dvec3 target = camera.target ? *camera.target * axes : outline.box().center();
  double depth = outline.box().max.z + outline.size() * (perspective ? 0.02 : 1);
  if (perspective && !camera.distance) {
    const glm::dvec2 slopes = fill * half_height * picture / picture.y;
    for (int axis = 0; axis < 2; ++axis) {
      const auto across = camera.target ? std::optional(target[axis]) : std::nullopt;
      depth = std::max(depth, eye_depth(outline, axis, slopes[axis], across));
    }
    for (int axis = 0; axis < 2 && !camera.target; ++axis)
      target[axis] = eye_across(outline, axis, depth, slopes[axis]);
  }
  if (!perspective && !camera.extent) camera.extent = fitted_extent(outline, target, picture);
  if (!camera.distance) camera.distance = std::max(depth - target.z, 0.02 * outline.size());
  if (!camera.target) camera.target = axes * target;
  return camera;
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
  view.center = glm::vec2(width, height) / 2.f;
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
