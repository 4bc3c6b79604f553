#include <cmath>

#include "protocol/scene/parts.h"
#include "protocol/scene/settings.h"

namespace farframe {
namespace {

constexpr double above_zero = 1e-30;

bool are_parallel(const glm::dvec3& a, const glm::dvec3& b) {
  return length(cross(a, b)) < 1e-9;
}

void aim(const Field& field, const glm::dvec3& position, Camera& camera) {
  camera.target = camera.target.value_or(glm::dvec3(0));
  camera.distance = distance(position, *camera.target);
  if (*camera.distance == 0) field.fail("the camera's position and target are the same point; move one of them");
  const glm::dvec3 back = normalize(position - *camera.target);
  glm::dvec3 up = are_parallel(back, {0, 1, 0}) ? glm::dvec3(0, 0, -1) : glm::dvec3(0, 1, 0);
  if (const auto given = field.find("up")) {
    up = read_direction(*given);
    if (are_parallel(back, up))
      given->fail("the camera looks along its own up direction; give one that points across the view");
  }
  camera.pose = look_along(position, -back, up);
  // So that an option that turns the camera starts from here.
  camera.azimuth = glm::degrees(std::atan2(back.x, back.z));
  camera.elevation = glm::degrees(std::asin(back.y));
}

Intrinsics read_intrinsics(const Field& field) {
  constexpr double most = 1e7;
  field.allow_keys({"fx", "fy", "cx", "cy"});
  return {field.require("fx").number(1e-3, most), field.require("fy").number(1e-3, most),
          field.require("cx").number(-most, most), field.require("cy").number(-most, most)};
}

// From OpenCV's world to camera, with +Z forward and +Y down.
glm::dmat4 read_extrinsics(const Field& field) {
  const glm::dmat4 matrix = read_matrix(field);
  const glm::dmat3 rotation(matrix), error = rotation * transpose(rotation) - glm::dmat3(1);
  if (length(error[0]) + length(error[1]) + length(error[2]) > 0.02 || determinant(rotation) < 0) {
    field.fail("the first three columns must be a rotation, with no scale or mirror");
  }
  const glm::dvec3 eye = inverse(rotation) * -glm::dvec3(matrix[3]);
  return translation_matrix(eye) * glm::dmat4(transpose(rotation)) * scale_matrix({1, -1, -1});
}

}  // namespace

Camera read_camera(const Field& field) {
  field.allow_keys(keys_in(Option::Place::camera, {"near", "far", "extent", "target", "distance", "position", "up",
                                                   "rotation", "intrinsics", "extrinsics"}));
  Options options;
  read_options(field, Option::Place::camera, options);
  Camera camera = options.camera;
  field.read("near", camera.near, camera.projection == Projection::perspective ? above_zero : -Field::huge,
             Field::huge);
  field.read("far", camera.far, camera.near ? -Field::huge : above_zero, Field::huge);
  if (camera.near && camera.far && *camera.far <= *camera.near) {
    field.require("far").expected(fmt::format("a distance beyond near, which is {}", *camera.near));
  }
  field.read("extent", camera.extent, above_zero, Field::huge);
  field.read("distance", camera.distance, above_zero, Field::huge);
  if (const auto target = field.find("target")) camera.target = target->vector<3>();

  if (const auto intrinsics = field.find("intrinsics")) {
    field.forbid_beside("intrinsics", {"fov", "extent"});
    if (camera.projection != Projection::perspective) intrinsics->fail("intrinsics describe a perspective camera");
    camera.intrinsics = read_intrinsics(*intrinsics);
    camera.pose = scale_matrix({1, -1, -1});
    if (!field.find("position"))
      field.forbid_beside("intrinsics", {"view", "azimuth", "elevation", "target", "distance"});
  }
  if (const auto extrinsics = field.find("extrinsics")) {
    field.forbid_beside("extrinsics",
                        {"position", "rotation", "target", "up", "view", "azimuth", "elevation", "distance"});
    camera.pose = read_extrinsics(*extrinsics);
  }
  const auto position = field.find("position");
  if (!position) {
    if (field.find("rotation") || field.find("up"))
      field.fail("a camera with a rotation or an up direction needs a position");
    return camera;
  }
  field.forbid_beside("position", {"view", "azimuth", "elevation", "distance"});
  if (const auto rotation = field.find("rotation")) {
    field.forbid_beside("rotation", {"target", "up"});
    camera.pose = translation_matrix(position->vector<3>()) * read_rotation(*rotation);
  } else {
    aim(field, position->vector<3>(), camera);
  }
  return camera;
}

}  // namespace farframe
