#pragma once

#include "renderer/scene/camera.h"
#include "renderer/scene/light.h"
#include "renderer/scene/node.h"

namespace farframe {

// The choices that change what a model file is read as. An item is chosen by its name or its number.
struct ModelOptions {
  std::optional<double> time;  // Seconds into the animation. Unset is the pose that the file stores.
  std::optional<std::string> animation;
  std::optional<std::string> variant;
  std::optional<std::string> plate;
  std::optional<std::string> entry;  // Which model of several in a zip.
  std::optional<int> layer;          // The last of a toolpath's that is drawn, from 1.
  std::optional<std::string> unit;   // What the file's numbers are in, whatever it says itself.
  bool with_measures = false;        // Whether Node::measures is wanted, where it takes time to work out.

  bool operator==(const ModelOptions&) const = default;
};

// What a model file holds, in the file's own coordinates and units.
struct Model {
  struct NamedCamera {
    std::string name;
    Camera camera;
  };

  NodePtr root;
  std::string format;  // Its usual ending: "stl".
  std::string unit;    // "millimeter", "meter" and so on. Empty where the file does not say.
  Axis up = Axis::y;
  std::vector<NamedCamera> cameras;
  std::vector<Light> lights;
  std::vector<std::string> animations;
  std::vector<double> durations;  // Of the animations, in seconds.
  std::vector<std::string> variants;
  std::vector<std::string> plates;
  size_t layers = 0;  // Of a whole toolpath.
  Warnings warnings;
  // Set if the model as a whole is a sheet that shows from one side only: the way that side faces.
  std::optional<glm::dvec3> sheet_normal;
};

}  // namespace farframe
