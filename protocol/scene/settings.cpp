#include "protocol/scene/settings.h"

#include "protocol/options.h"

namespace farframe {

void read_as_options(const Field& object, Field::Keys names, Settings& settings) {
  for (const std::string_view name : names) {
    const auto field = object.find(name);
    if (!field) continue;
    if (field->json().depth() > 0) field->expected("a single value");
    field->blame(
        [&] { find_option(name).set(settings, field->json().string() ? field->string() : field->json().dump()); });
  }
}

namespace {

void read_environment(const Field& field, Settings& settings) {
  if (!field.json().string()) {
    field.allow_keys({"source", "intensity", "rotation", "visible"});
    field.read("intensity", settings.environment.intensity, 0, 1e9);
    field.read("rotation", settings.environment.rotation, -1e6, 1e6);
    field.read("visible", settings.environment.visible);
  }
  const Field source = field.json().string() ? field : field.require("source");
  source.blame([&] { find_option("environment").set(settings, source.string()); });
}

}  // namespace

Settings read_settings(const Field& scene) {
  Settings settings;
  if (const auto output = scene.find("output")) {
    output->allow_keys(
        {"size", "width", "height", "format", "quality", "pass", "passes", "ids", "depth_scale", "antialias"});
    read_as_options(
        *output, {"size", "width", "height", "format", "quality", "pass", "ids", "depth_scale", "antialias"}, settings);
  }
  read_as_options(scene,
                  {"tone_mapping", "exposure", "shadows", "ambient_occlusion", "ground", "fidelity", "time",
                   "animation", "variant"},
                  settings);
  if (const auto environment = scene.find("environment")) read_environment(*environment, settings);
  if (const auto background = scene.find("background")) settings.background = background->color();
  if (const auto camera = scene.find("camera")) settings.camera = read_camera(*camera);
  return settings;
}

}  // namespace farframe
