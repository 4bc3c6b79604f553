#pragma once

#include "renderer/scene/model.h"

namespace farframe {

enum class ImageFormat { png, jpeg, webp };
enum class ToneMapping { neutral, aces, none };
enum class Environment { studio, none };

struct Output {
  int width = 512;
  int height = 512;
  ImageFormat format = ImageFormat::png;
  int quality = 90;
  bool antialias = true;
};

// Everything that an option can set.
struct Settings {
  Output output;
  Camera camera;
  Color background{0};
  Color color = from_srgb8(0x7f, 0x9c, 0xc0);  // For surfaces that have none.
  ToneMapping tone_mapping = ToneMapping::neutral;
  double exposure = 1;
  std::optional<Environment> environment;  // Unset is the studio without lights, and none with them.

  // For a bare model.
  std::optional<Axis> up;  // Unset is the model's own.
  std::string name;
  ModelOptions model;
};

struct Scene {
  Settings settings;
  std::vector<Light> lights;
  Node root;

  Environment environment() const {
    return settings.environment.value_or(lights.empty() ? Environment::studio : Environment::none);
  }
};

}  // namespace farframe
