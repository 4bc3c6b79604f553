#include "protocol/scene/settings.h"

namespace farframe {
namespace {

void read_environment(const Field& field, Options& options) {
  if (!field.json().string()) {
    field.allow_keys({"source", "intensity", "rotation", "visible"});
    field.read("intensity", options.environment.intensity, 0, 1e9);
    field.read("rotation", options.environment.rotation, -1e6, 1e6);
    field.read("visible", options.environment.visible);
  }
  const Field source = field.json().string() ? field : field.require("source");
  source.blame([&] { find_option("environment").set(options, source.string()); });
}

}  // namespace

std::vector<std::string_view> keys_in(Option::Place place, Field::Keys own) {
  std::vector<std::string_view> keys(own);
  for (const Option& option : all_options()) {
    if (option.is_in(place)) keys.push_back(option.name);
  }
  return keys;
}

std::string option_text(const Field& value) {
  const Json& json = value.json();
  if (json.object() || json.is_null()) value.expected("text, a number, true, false or a list");
  if (!json.array()) return json.string() ? *json.string() : json.dump();
  std::string text;
  for (size_t i = 0; i < value.size(); ++i) text.append(i > 0 ? "," : "").append(option_text(value[i]));
  return text;
}

void read_option(const Field& value, const Option& option, Options& options) {
  // As text, the number 123 would pass for a colour.
  if (option.form == Option::Form::color) {
    value.color();
  } else if (option.form != Option::Form::list && value.json().depth() > 0) {
    value.expected("a single value");
  }
  value.blame([&] { option.set(options, option_text(value)); });
}

void read_options(const Field& object, Option::Place place, Options& options) {
  for (const Option& option : all_options()) {
    if (const auto value = option.is_in(place) ? object.find(option.name) : std::nullopt)
      read_option(*value, option, options);
  }
}

void read_camera_key(const Field& field, Options& options) {
  if (field.json().string() || field.json().number()) return read_option(field, find_option("camera"), options);
  options.camera = read_camera(field);
}

Options read_settings(const Field& scene) {
  Options options;
  if (const auto output = scene.find("output")) {
    output->allow_keys(keys_in(Option::Place::output, {"passes"}));
    if (output->find("sizes")) output->forbid_beside("sizes", {"size", "width", "height"});
    read_options(*output, Option::Place::output, options);
  }
  read_options(scene, Option::Place::top, options);
  if (const auto environment = scene.find("environment")) read_environment(*environment, options);
  if (const auto camera = scene.find("camera")) read_camera_key(*camera, options);
  return options;
}

}  // namespace farframe
