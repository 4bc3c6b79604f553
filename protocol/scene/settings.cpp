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

Settings read_settings(const Field& scene) {
  Settings settings;
  if (const auto output = scene.find("output")) {
    const Field::Keys names = {"size", "width", "height", "format", "quality", "antialias"};
    output->allow_keys(names);
    read_as_options(*output, names, settings);
  }
  read_as_options(scene, {"tone_mapping", "exposure", "environment"}, settings);
  if (const auto background = scene.find("background")) settings.background = background->color();
  if (const auto camera = scene.find("camera")) settings.camera = read_camera(*camera);
  return settings;
}

}  // namespace farframe
