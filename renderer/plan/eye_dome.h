#pragma once

#include "renderer/scene/view.h"

namespace farframe {

// A grey for each point in view space, darker where its neighbours in the picture are nearer. It gives form to a cloud
// that has no normals or colours (Boucheny's eye-dome lighting, 2009). `spacing` is about their distance, in pixels.
Buffer<Color> eye_dome_shades(std::span<const glm::vec3> points, const View& view, float spacing);

}  // namespace farframe
