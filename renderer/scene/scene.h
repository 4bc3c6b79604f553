#pragma once

#include "renderer/scene/model.h"

namespace farframe {

enum class ImageFormat { png, jpeg, webp, npy, webm, gif };
enum class Pass { color, depth, normal, id };
enum class ToneMapping { neutral, aces, none };
enum class Look { studio, product, technical, clay };
enum class Finish { none, matte, glossy, silk, metal, gold, copper, glass, resin, clay, paper };

struct Output {
  int width = 512;
  int height = 512;
  ImageFormat format = ImageFormat::png;
  int quality = 90;
  bool antialias = true;
  int supersample = 1;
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

// What is done with a model's parts, which are given by their numbers. A part stands for all that is under it too.
struct Arrangement {
  std::vector<uint32_t> hide, only, highlight;
  double explode = 0;

  bool operator==(const Arrangement&) const = default;
};

// It cuts away the side that its normal points to.
struct Section {
  static constexpr size_t most = 3;

  glm::dvec3 point{0}, normal{0, 0, 1};

  bool operator==(const Section&) const = default;
};

// A section across one of the world's axes, which points to what is cut away.
struct AxisSection {
  Axis axis = Axis::x;
  double place = 0.5;
  bool is_share = true;  // Of the way through the bounds, from their least side. Otherwise it is a coordinate.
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
  // The options that a look sets are already set. It is here for the studio's light and the automatic camera.
  Look look = Look::studio;
  bool edges = false;
  Finish finish = Finish::none;       // It is applied as the scene is read.
  std::optional<float> crease_angle;  // Makes normals anew for all meshes that have no angle of their own.

  std::optional<Axis> up;  // Unset is the model's own.
  std::string name;
  ModelOptions model;
  std::optional<std::string> model_camera;
  bool model_lights = false;
  Arrangement arrangement;  // It is applied as the scene is read.
  std::vector<AxisSection> sections;

  std::vector<std::string_view> given;  // The names of the options that were asked for, and so are not defaults.
};

struct Scene {
  Settings settings;
  std::vector<Light> lights;
  Node root;
  std::vector<Section> sections;           // Its own, and those that the settings ask for.
  std::optional<glm::dvec3> sheet_normal;  // That of its model, if it shows nothing else.

  Environment::Kind environment() const {
    return settings.environment.kind.value_or(lights.empty() ? Environment::Kind::studio : Environment::Kind::none);
  }
};

}  // namespace farframe
