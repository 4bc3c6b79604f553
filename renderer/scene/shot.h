#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

namespace farframe {

// A scene with its camera placed. It points into the scene.
struct Shot {
  explicit Shot(const Scene& subject);

  // Places the camera again, after the scene's settings have changed.
  void aim();

  const Scene& scene;
  std::vector<Instance> instances;
  Camera camera;  // Pinned as it was fitted.
  View view;      // Decides the picture's size. It may be resized or cropped before drawing.
  // For a view that is moving: one sample a pixel, and untextured surfaces shaded once for every four pixels.
  bool is_draft = false;
  // The view is this many times as wide as the picture will be. Sizes in pixels are multiplied by it.
  int magnification = 1;
  std::vector<std::shared_ptr<const void>> stand_ins;  // Owners of parts that have replaced the scene's own.
  // In a scene with sections, the instances from before that. Caps are cut from these, which are sure to be closed.
  std::vector<Instance> unsimplified;
};

}  // namespace farframe
