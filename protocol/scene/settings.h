#pragma once

#include "protocol/json/field.h"
#include "renderer/scene/scene.h"

namespace farframe {

// The parts of a scene that options can also set.
Settings read_settings(const Field& scene);

Camera read_camera(const Field& field);

std::vector<Light> read_lights(const Field& field);

// Sets each of `names` that the object has, as the option of that name would.
void read_as_options(const Field& object, Field::Keys names, Settings& settings);

}  // namespace farframe
