#include <cmath>

#include "base/choice.h"
#include "base/limits.h"
#include "protocol/scene/parts.h"

namespace farframe {
namespace {

constexpr size_t most_cameras = 100'000;

struct Extras {
  void collect(const Node& node, const glm::dmat4& above) {
    if (const auto found = models.find(&node); found != models.end()) return add(*found->second, above);
    if (!node.visible) return;
    for (const NodePtr& child : node.children) collect(*child, above * node.transform);
  }

  void add(const Model& model, const glm::dmat4& place) {
    const glm::dmat3 linear(place);
    const double scale = std::cbrt(std::abs(determinant(linear)));
    if (scale == 0) return;
    if (cameras.size() + model.cameras.size() > most_cameras) {
      throw Error(ErrorCode::limit_exceeded, "the models have more than {} cameras, counting each instance",
                  most_cameras);
    }
    for (auto [name, camera] : model.cameras) {
      if (camera.pose) {
        const glm::dmat4 pose = place * *camera.pose;
        camera.pose = look_along(pose[3], -pose[2], pose[1]);
      }
      for (std::optional<double>* length : {&camera.near, &camera.far, &camera.extent}) {
        if (*length) **length *= scale;
      }
      camera_names.push_back(name);
      cameras.push_back(camera);
    }
    for (size_t i = 0; i < model.lights.size() && lights.size() <= limits::lights; ++i) {
      Light& light = lights.emplace_back(model.lights[i]);
      light.position = transform_point(place, light.position);
      light.direction = linear * light.direction;
    }
  }

  const ModelsByRoot& models;
  std::vector<std::string> camera_names;
  std::vector<Camera> cameras;
  std::vector<Light> lights;
};

// The way that the model faces, if it is a sheet and nothing else is under the node.
std::optional<glm::dvec3> lone_sheet_normal(const Node& node, const ModelsByRoot& models) {
  if (const auto found = models.find(&node); found != models.end()) return found->second->sheet_normal;
  if (node.children.size() != 1 || !node.parts.empty()) return std::nullopt;
  const auto normal = lone_sheet_normal(*node.children[0], models);
  return normal ? std::optional(normal_matrix(glm::dmat3(node.transform)) * *normal) : std::nullopt;
}

}  // namespace

void use_model_extras(const ModelsByRoot& models, Scene& scene) {
  Settings& settings = scene.settings;
  scene.sheet_normal = lone_sheet_normal(scene.root, models);
  if (!settings.model_camera && !settings.model_lights) return;
  Extras extras{models};
  extras.collect(scene.root, glm::dmat4(1));
  if (settings.model_camera) {
    const Camera asked = settings.camera;
    settings.camera =
        extras.cameras[choose_by_name_or_number("camera", *settings.model_camera, extras.camera_names, 0)];
    settings.camera.zoom *= asked.zoom;
    settings.camera.margins = asked.margins;
  }
  if (!settings.model_lights) return;
  scene.lights.insert(scene.lights.end(), extras.lights.begin(), extras.lights.end());
  if (scene.lights.size() > limits::lights) {
    throw Error(ErrorCode::limit_exceeded, "with the model's own, there are more than {} lights", limits::lights);
  }
}

}  // namespace farframe
