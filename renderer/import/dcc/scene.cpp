#include "renderer/import/dcc/scene.h"

#include <cmath>

#include "base/limits.h"
#include "renderer/import/up_hints.h"

namespace farframe::dcc {

void check_depth(size_t depth) {
  if (depth > limits::node_depth)
    throw Error(ErrorCode::limit_exceeded, "nodes are nested more than {} deep", limits::node_depth);
}

std::string unit_name(double meters) {
  constexpr std::pair<double, const char*> units[] = {{1e-6, "micron"},   {1e-3, "millimeter"}, {0.01, "centimeter"},
                                                      {0.1, "decimeter"}, {0.0254, "inch"},     {0.3048, "foot"},
                                                      {0.9144, "yard"},   {1, "meter"},         {1000, "kilometer"}};
  for (const auto& [length, name] : units) {
    if (std::abs(meters / length - 1) < 1e-4) return name;
  }
  return "";
}

Axis usual_up(std::string_view program, const Node& root) {
  const std::vector<Instance> instances = flatten(root);
  return instances.empty() ? Axis::y : up_named_in(fmt::format("# {}", program), instances).value_or(Axis::y);
}

Camera perspective_lens(double field, bool is_horizontal, double aspect) {
  Camera camera;
  if (aspect > 1e-3 && aspect < 1e3) camera.aspect = aspect;
  if (is_horizontal) field = glm::degrees(2 * std::atan(std::tan(glm::radians(field) / 2) / camera.aspect.value_or(1)));
  if (field >= 1 && field < 179) camera.fov = field;
  return camera;
}

Camera orthographic_lens(const glm::dvec2& size) {
  Camera camera{.projection = Projection::orthographic};
  if (const double aspect = size.x / size.y; size.x > 0 && aspect > 1e-3 && aspect < 1e3) {
    camera.extent = std::min(size.x, size.y);
    camera.aspect = aspect;
  }
  return camera;
}

void add_camera(std::string_view name, Camera lens, const glm::dvec3& position, const glm::dvec3& forward,
                const glm::dvec3& up, Model& model) {
  const glm::dmat4& pose = lens.pose.emplace(look_along(position, forward, up));
  if (is_finite(pose[0] + pose[1] + pose[2] + pose[3])) model.cameras.push_back({std::string(name), lens});
}

}  // namespace farframe::dcc
