#pragma once

#include "renderer/renderer.h"

namespace farframe {

// Draws a box, which compiles the commonest shader. Throws if the device does not draw it.
void prove_device(Renderer& renderer);

// Compiles the shaders of other common materials, one for each turn from 0. Returns false when there are no more.
bool rehearse(Renderer& renderer, size_t turn);

}  // namespace farframe
