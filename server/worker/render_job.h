#pragma once

#include "renderer/renderer.h"
#include "server/worker/job_sources.h"

namespace farframe {

// Draws a scene or a model and sends the picture, or each of many, to the parent. Throws if it can't.
void run_render_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer);

}  // namespace farframe
