#pragma once

#include "protocol/worker/channel.h"
#include "renderer/draw/renderer.h"

namespace farframe {

// Draws a scene or a model and sends the picture to the parent. Throws if it can't.
void run_render_job(const message::Job& job, const Descriptor& input, Channel& parent, Renderer& renderer);

}  // namespace farframe
