#pragma once

#include <memory>

#include "renderer/frame_renderer.h"
#include "renderer/gl/context.h"

namespace farframe {

// Draws opaque and masked surfaces on the context's device, if the picture casts no rays. `fallback` plans every frame,
// and draws the rest. It also draws a picture on which the device fails, which then has a warning.
// The context must outlast the renderer. Throws if the device can't compile the shaders.
std::unique_ptr<Renderer> make_gl_renderer(const gl::Context& context, std::unique_ptr<FrameRenderer> fallback);

}  // namespace farframe
