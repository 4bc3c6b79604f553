#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

namespace farframe {

inline bool shows_sky(const Scene& scene) {
  return scene.settings.environment.visible && scene.environment() != Environment::Kind::none;
}

// An orthographic camera looks one way only, so its sky is that of an ordinary lens.
inline View sky_lens(View view) {
  if (!view.perspective) view.focal = glm::vec2(1.87f, -1.87f) * static_cast<float>(view.height);
  view.perspective = true;
  return view;
}

}  // namespace farframe
