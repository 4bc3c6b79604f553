#pragma once

#include "protocol/json/field.h"
#include "protocol/options.h"

namespace farframe {

// The parts of a scene that options can also set.
Options read_settings(const Field& scene);

Camera read_camera(const Field& field);
// The `camera` of a scene or a view: a camera, or the name or number of one in a model.
void read_camera_key(const Field& field, Options& options);

std::vector<Light> read_lights(const Field& field);

// The names of the options that have their keys in that place, after the keys that it has besides.
std::vector<std::string_view> keys_in(Option::Place place, Field::Keys own = {});
// Sets each of those options that the object has.
void read_options(const Field& object, Option::Place place, Options& options);
// Sets one option from a JSON value.
void read_option(const Field& value, const Option& option, Options& options);
// A JSON value as it would stand in a query.
std::string option_text(const Field& value);

}  // namespace farframe
