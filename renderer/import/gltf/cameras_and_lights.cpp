#include "base/text.h"
#include "renderer/import/gltf/steps.h"

namespace farframe::gltf {
namespace {

// The node's position and the way it faces, without its scale.
glm::dmat4 rigid_pose(Hierarchy& hierarchy, size_t node) {
  const glm::dmat4& matrix = hierarchy.to_model(node);
  const glm::dmat4 pose = look_along(matrix[3], -matrix[2], matrix[1]);
  if (!is_finite(pose[0] + pose[1] + pose[2] + pose[3]))
    hierarchy[node].json.fail("has a transform that faces nowhere");
  return pose;
}

Camera lens_of(const Json& json) {
  Camera camera;
  const bool is_orthographic = json["type"].text() == "orthographic";
  const Json lens = json[is_orthographic ? "orthographic" : "perspective"];
  if (is_orthographic) {
    camera.projection = Projection::orthographic;
    camera.extent = 2 * std::min(std::abs(lens["xmag"].number()), std::abs(lens["ymag"].number()));
    if (camera.extent == 0) lens.fail("has no width or no height");
    camera.aspect = std::abs(lens["xmag"].number() / lens["ymag"].number());
  } else {
    camera.fov = glm::degrees(lens["yfov"].number());
    if (camera.fov <= 0 || camera.fov >= 180) lens["yfov"].fail("must lie between 0 and pi");
    if (const double aspect = lens["aspectRatio"].number(0); aspect > 0) camera.aspect = aspect;
  }
  if (camera.aspect) camera.aspect = glm::clamp(*camera.aspect, 1e-3, 1e3);
  const double near = lens["znear"].number(0), far = lens["zfar"].number(0);
  if (near > 0 || is_orthographic) camera.near = near;
  if (far > std::max(near, 0.0)) camera.far = far;
  return camera;
}

Light light_of(const Json& json, const glm::dmat4& pose) {
  const std::string_view type = json["type"].text();
  if (type != "directional" && type != "point" && type != "spot") json["type"].fail("can't be " + quote(type));
  const double outer = glm::clamp(glm::degrees(json["spot"]["outerConeAngle"].number(glm::radians(45.0))), 0.0, 90.0);
  return {.type = type == "point"  ? LightType::point
                  : type == "spot" ? LightType::spot
                                   : LightType::directional,
          .color = glm::max(json["color"].vector(glm::vec3(1)), 0.0f),
          .intensity = std::max(json["intensity"].number(1), 0.0),
          .position = pose[3],
          .direction = -pose[2],
          .range = std::max(json["range"].number(0), 0.0),
          .inner_angle = glm::clamp(glm::degrees(json["spot"]["innerConeAngle"].number(0)), 0.0, outer),
          .outer_angle = outer};
}

}  // namespace

std::vector<Model::NamedCamera> read_cameras(const Json& root, Hierarchy& hierarchy, Warnings& warnings) {
  const std::vector<Json> list = root["cameras"].items();
  std::vector<Model::NamedCamera> cameras(list.size());
  if (list.empty()) return cameras;
  for (size_t i = 0; i < list.size(); ++i) {
    read_or_leave_out("a camera's lens", warnings, [&] {
      cameras[i] = {std::string(list[i]["name"].text("")), lens_of(list[i])};
    });
  }
  const auto place = [&](size_t node) {
    const Json& json = hierarchy[node].json;
    if (!json["camera"]) return;
    read_or_leave_out("a camera's position", warnings, [&] {
      Model::NamedCamera& named = cameras[json["camera"].index(list.size())];
      if (named.camera.pose) return;
      named.camera.pose = rigid_pose(hierarchy, node);
      if (named.name.empty()) named.name = json["name"].text("");
    });
  };
  // A node in the scene comes before any other that has the same camera.
  for (const size_t node : hierarchy.drawn()) place(node);
  for (size_t node = 0; node < hierarchy.size(); ++node) place(node);
  return cameras;
}

std::vector<Light> read_lights(const Json& root, Hierarchy& hierarchy, Warnings& warnings) {
  constexpr std::string_view extension = "KHR_lights_punctual";
  const std::vector<Json> list = root.extension(extension)["lights"].items();
  std::vector<Light> lights;
  for (const size_t node : hierarchy.drawn()) {
    read_or_leave_out("a light", warnings, [&] {
      const Json reference = hierarchy[node].json.extension(extension)["light"];
      if (reference) lights.push_back(light_of(reference.pick(list), rigid_pose(hierarchy, node)));
    });
  }
  return lights;
}

}  // namespace farframe::gltf
