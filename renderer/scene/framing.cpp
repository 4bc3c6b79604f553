#include "renderer/scene/framing.h"

#include <algorithm>
#include <cmath>

#include "renderer/scene/best_view.h"
#include "renderer/scene/extremes.h"
#include "renderer/scene/view.h"

namespace farframe {
namespace {

// The picture, and the part of it that lies within the margins.
struct Window {
  Window(const Output& output, const Margins& margins)
      : picture(output.width, output.height),
        fill(1 - (margins.left + margins.right), 1 - (margins.top + margins.bottom)) {}

  double shorter_side() const { return std::min(picture.x, picture.y); }
  // The tangents of the angles from the lens's axis to the margins.
  glm::dvec2 slopes(double fov) const { return fill * std::tan(glm::radians(fov) / 2) * picture / picture.y; }

  glm::dvec2 picture;
  glm::dvec2 fill;  // Its shares of the width and the height.
};

// The instances' extreme points, in coordinates along a camera's axes.
class Outline {
 public:
  Outline(std::span<const Instance> instances, const glm::dmat3& axes, bool with_shadow = false)
      : is_empty_(instances.empty()), extremes_(instances, Strays::left_out), axes_(axes) {
    if (with_shadow && !instances.empty()) {
      // The shadow's faint rim may lie in the margin.
      constexpr double share_framed = 0.42;
      const Box<double> bounds = bounds_of(instances, Strays::left_out);
      shadow_ = {bounds.min.y, share_framed * ground_reach(bounds)};
    }
    for (int axis = 0; axis < 3; ++axis) {
      box_.add(extreme(axis, 1, 0));
      box_.add(extreme(axis, -1, 0));
    }
  }

  // The point that a plane meets first, coming from one side of `axis` and leaning toward the camera by `slope`.
  glm::dvec3 extreme(int axis, double side, double slope) const {
    if (is_empty_) return glm::dvec3(0);
    const glm::dvec3 direction = side * axes_[axis] + slope * axes_[2], level(direction.x, 0, direction.z);
    const glm::dvec3 point = extremes_.along(direction);
    if (!shadow_ || level == glm::dvec3(0)) return point * axes_;
    glm::dvec3 rim = extremes_.along(level) + shadow_->reach * normalize(level);
    rim.y = shadow_->floor;
    return (dot(rim - point, direction) > 0 ? rim : point) * axes_;
  }

  const Box<double>& box() const { return box_; }
  double size() const { return box_.longest_side() > 0 ? box_.longest_side() : 1; }

 private:
  struct Shadow {
    double floor, reach;
  };

  bool is_empty_;
  Extremes extremes_;
  glm::dmat3 axes_;
  std::optional<Shadow> shadow_;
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

double fitted_extent(const Outline& outline, const glm::dvec3& middle, const Window& window) {
  const glm::dvec2 reach = max(outline.box().max - middle, middle - outline.box().min);
  const glm::dvec2 needed = 2.0 * reach / window.fill / window.picture * window.shorter_side();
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

// No vertex lies farther than this from `centre`, and the farthest comes within 2% of it. Distance is measured along
// the axes for which `counted` is 1.
double radius_about(std::span<const Instance> instances, const glm::dvec3& centre, const glm::dvec3& counted) {
  constexpr double slack = 1.02;
  const Extremes extremes(instances, Strays::left_out);
  double reached = 0, radius = 0;
  for (int axis = 0; axis < 3 && !instances.empty(); ++axis) {
    for (const double side : {-1.0, 1.0})
      reached = std::max(reached, length(counted * (extremes.along(side * glm::dmat3(1)[axis]) - centre)));
  }
  for (const Instance& instance : instances) {
    const Mesh& mesh = *instance.part->mesh;
    const auto distance_to = [&](const glm::vec3& point) {
      return length(counted * (transform_point(instance.transform, point) - centre));
    };
    // Whether the box is near enough to stand for what it holds.
    const auto will_do = [&](const Box<float>& box) {
      double most = 0;
      for (int corner = 0; corner < 8; ++corner)
        most = std::max(most, distance_to(mix(box.min, box.max, glm::bvec3(corner & 1, corner & 2, corner & 4))));
      if (most <= slack * reached) radius = std::max(radius, most);
      return most <= slack * reached;
    };
    if (instance.part->is_stray || will_do(mesh.bounds)) continue;
    for (size_t cluster = 0; cluster < mesh.clusters.size(); ++cluster) {
      if (will_do(mesh.clusters[cluster])) continue;
      const size_t end = std::min(mesh.corner_count(), (cluster + 1) * Mesh::cluster_corners);
      for (size_t corner = cluster * Mesh::cluster_corners; corner < end; ++corner)
        reached = std::max(reached, distance_to(mesh.position_at(corner)));
    }
  }
  return std::max(radius, reached);
}

// Any point of the scene can come to the top of the picture, so the height must hold a ball round the target. The
// camera never rolls, so the width need hold only as much of that ball as lies within the scene's girth about the
// upright axis.
void fit_orbit(Camera& camera, std::span<const Instance> instances, const Window& window) {
  if (!camera.target)
    camera.target = instances.empty() ? glm::dvec3(0) : bounds_of(instances, Strays::left_out).center();
  const glm::dvec2 room = window.fill * window.picture;
  const double found = radius_about(instances, *camera.target, {1, 1, 1}), radius = found > 0 ? found : 1;
  const double girth = room.x < room.y ? std::min(radius, radius_about(instances, *camera.target, {1, 0, 1})) : radius;
  if (camera.projection == Projection::orthographic) {
    if (!camera.extent) camera.extent = 2 * window.shorter_side() * std::max(girth / room.x, radius / room.y);
    if (!camera.distance) camera.distance = 3 * radius;
    return;
  }
  const auto distance_for = [&](double slope, double widest) {
    const double aside = std::min(widest, radius / std::hypot(1.0, slope));
    return aside / slope + std::sqrt((radius - aside) * (radius + aside));
  };
  const glm::dvec2 slopes = window.slopes(camera.fov);
  if (!camera.distance) camera.distance = std::max(distance_for(slopes.x, girth), distance_for(slopes.y, radius));
}

void fit_outline(Camera& camera, const Outline& outline, const glm::dmat3& axes, const Window& window) {
  const bool perspective = camera.projection == Projection::perspective;
  glm::dvec3 target = camera.target ? *camera.target * axes : outline.box().center();
  double depth = outline.box().max.z + outline.size() * (perspective ? 0.02 : 1);
  if (perspective && !camera.distance) {
    const glm::dvec2 slopes = window.slopes(camera.fov);
    for (int axis = 0; axis < 2; ++axis) {
      const auto across = camera.target ? std::optional(target[axis]) : std::nullopt;
      depth = std::max(depth, eye_depth(outline, axis, slopes[axis], across));
    }
    for (int axis = 0; axis < 2 && !camera.target; ++axis)
      target[axis] = eye_across(outline, axis, depth, slopes[axis]);
  }
  if (!perspective && !camera.extent) camera.extent = fitted_extent(outline, target, window);
  if (!camera.distance) camera.distance = std::max(depth - target.z, 0.02 * outline.size());
  if (!camera.target) camera.target = axes * target;
}

void choose_angles(Camera& camera, Look look, std::span<const Instance> instances) {
  if (camera.azimuth && camera.elevation) return;
  const bool is_sought = !camera.pose && camera.seeks_best_view.value_or(look == Look::product);
  const Angles angles = is_sought ? best_view(instances, camera.azimuth, camera.elevation) : usual_angles;
  camera.azimuth = camera.azimuth.value_or(angles.azimuth);
  camera.elevation = camera.elevation.value_or(angles.elevation);
}

}  // namespace

Camera fit_camera(const Settings& settings, std::span<const Instance> instances) {
  Camera camera = settings.camera;
  choose_angles(camera, settings.look, instances);
  const Window window(settings.output, camera.margins);
  if (const auto aspect = std::exchange(camera.aspect, std::nullopt)) hold_frame(camera, *aspect, window.picture);
  const bool lacks_extent = camera.projection == Projection::orthographic && !camera.extent;
  if (camera.pose) {
    const glm::dmat3 axes(*camera.pose);
    if (lacks_extent)
      camera.extent = fitted_extent(Outline(instances, axes), glm::dvec3((*camera.pose)[3]) * axes, window);
    return camera;
  }
  if (camera.distance && lacks_extent)
    camera.extent =
        2 * *camera.distance * std::tan(glm::radians(camera.fov) / 2) * window.shorter_side() / window.picture.y;
  if (camera.target && camera.distance) return camera;

  if (camera.fit == Fit::orbit) {
    fit_orbit(camera, instances, window);
  } else {
    const glm::dmat3 axes = orbit_axes(*camera.azimuth, *camera.elevation);
    const bool with_shadow = settings.look == Look::product && settings.ground && axes[2].y > 0;
    fit_outline(camera, Outline(instances, axes, with_shadow), axes, window);
  }
  return camera;
}

double ground_reach(const Box<double>& bounds) {
  return 0.3 * bounds.longest_side();
}

}  // namespace farframe
