#pragma once

#include "renderer/renderer.h"
#include "server/worker/job_sources.h"

// What a worker does with its renderer and its readers.
namespace farframe {

// Draws a scene or a model and sends the picture, or each of many, to the parent. Throws if it can't.
void run_render_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer);

// Reads a model, a scene, an image or an HDR, and sends its facts to the parent. Throws if it can't be used.
void run_inspect_job(const message::Job& job, JobSources& sources, Channel& parent);

// Draws a box. Throws if the device does not draw it.
void prove_device(Renderer& renderer);

}  // namespace farframe
