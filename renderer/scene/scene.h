#pragma once

#include "renderer/scene/model.h"

namespace farframe {

enum class ImageFormat { png, jpeg, webp, npy };
enum class Pass { color, depth, normal, id };
enum class ToneMapping { neutral, aces, none };

struct Output {
  int width = 512;
  int height = 512;
  ImageFormat format = ImageFormat::png;
  int quality = 90;
  bool antialias = true;
  Pass pass = Pass::color;
  bool numbers_parts = false;
  std::optional<double> depth_scale;
};

// The light from all around.
struct Environment {
  enum class Kind { studio, none, image };

  std::optional<Kind> kind;  // Unset is the studio without lights, and none with them.
  std::string source;
  std::shared_ptr<const EncodedImage> image;  // Equirectangular. Loaded from `source`.
  double intensity = 1;
  double rotation = 0;  // Degrees, counter-clockwise seen from above.
  bool visible = false;
};

// Everything that an option can set.
struct Settings {
  Output output;
  Camera camera;
  Color background{0};
  Color color = from_srgb8(0x7f, 0x9c, 0xc0);  // For surfaces that have none.
  ToneMapping tone_mapping = ToneMapping::neutral;
  double exposure = 1;
  Environment environment;
  bool shadows = false;
  bool ambient_occlusion = false;
  bool ground = false;
  bool high_fidelity = false;

  std::optional<Axis> up;  // Unset is the model's own.
  std::string name;
  ModelOptions model;
  std::optional<std::string> model_camera;
  bool model_lights = false;
};

struct Scene {
  Settings settings;
  std::vector<Light> lights;
  Node root;
  std::optional<glm::dvec3> sheet_normal;  // That of its model, if it shows nothing else.

  Environment::Kind environment() const {
    return settings.environment.kind.value_or(lights.empty() ? Environment::Kind::studio : Environment::Kind::none);
  }
};

}  // namespace farframe
