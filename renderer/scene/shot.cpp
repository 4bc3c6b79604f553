#include "renderer/scene/shot.h"

#include "renderer/scene/framing.h"

namespace farframe {

Shot::Shot(const Scene& subject) : scene(subject), instances(flatten(scene.root, scene.settings.output.numbers_parts)) {
  aim();
}

void Shot::aim() {
  camera = fit_camera(scene.settings, instances);
  view = make_view(camera, instances, scene.settings.output.width, scene.settings.output.height);
}

}  // namespace farframe
