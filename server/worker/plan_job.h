#pragma once

#include "renderer/renderer.h"
#include "server/worker/job_sources.h"

namespace farframe {

// Makes a set of files from one load, and sends each as a part. The job's plan is a JSON list of {"name"} with one of:
// - "options", added to the job's own for this picture, and with "frames" for a turntable;
// - "facts": the file holds the model's counts and bounds, the time taken and the warnings. It comes last.
void run_plan_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer);

}  // namespace farframe
