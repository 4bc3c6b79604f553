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
};

}  // namespace farframe
