#include "base/limits.h"
#include "protocol/scene/parts.h"
#include "protocol/scene/settings.h"

namespace farframe {
namespace {

Light read_light(const Field& field) {
  field.allow_keys({"type", "color", "intensity", "position", "direction", "range", "inner_angle", "outer_angle"});
  Light light{field.require("type").choice<LightType>({"ambient", "directional", "point", "spot"})};
  if (const auto color = field.find("color")) light.color = color->color();
  field.read("intensity", light.intensity, 0, Field::huge);
  if (const auto position = field.find("position")) light.position = position->vector<3>();
  if (const auto direction = field.find("direction")) {
    light.direction = read_direction(*direction);
  } else if (light.position != glm::dvec3(0)) {
    light.direction = -normalize(light.position);
  }
  field.read("range", light.range, 0, Field::huge);
  field.read("outer_angle", light.outer_angle, 0, 90);
  field.read("inner_angle", light.inner_angle, 0, light.outer_angle);
  return light;
}

}  // namespace

std::vector<Light> read_lights(const Field& field) {
  if (field.size() > limits::lights) {
    throw Error(ErrorCode::limit_exceeded, "there are {} lights; the limit is {}", field.size(), limits::lights)
        .at(field.pointer());
  }
  std::vector<Light> lights;
  for (size_t i = 0; i < field.size(); ++i) lights.push_back(read_light(field[i]));
  return lights;
}

}  // namespace farframe
