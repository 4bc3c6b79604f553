#pragma once

#include <memory>

#include "renderer/renderer.h"

namespace farframe {

// Draws any shot, with no GL.
std::unique_ptr<Renderer> make_cpu_renderer();

}  // namespace farframe
