#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

namespace farframe {

// A scene with its camera placed. It points into the scene.
struct Shot {
  explicit Shot(const Scene& subject)
      : scene(subject),
        instances(flatten(scene.root, scene.settings.output.numbers_parts)),
        camera(fit_camera(scene.settings.camera, instances, scene.settings.output.width, scene.settings.output.height)),
        view(make_view(camera, instances, scene.settings.output.width, scene.settings.output.height)) {}

  const Scene& scene;
  std::vector<Instance> instances;
  Camera camera;  // Pinned as it was fitted.
  View view;      // Decides the picture's size. It may be resized or cropped before drawing.
  // For a view that is moving: one sample a pixel, and untextured surfaces shaded once for every four pixels.
  bool is_draft = false;
  std::vector<std::shared_ptr<const void>> stand_ins;  // Owners of parts that have replaced the scene's own.
};

}  // namespace farframe
