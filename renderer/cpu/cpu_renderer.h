#pragma once

#include <memory>

#include "renderer/frame_renderer.h"

namespace farframe {

// Draws any shot, with no GL.
std::unique_ptr<FrameRenderer> make_cpu_renderer();

}  // namespace farframe
