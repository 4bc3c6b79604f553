#pragma once

#include "server/worker/job_sources.h"

namespace farframe {

// Reads a model, a scene, an image or an HDR, and sends its facts to the parent. Throws if it can't be used.
void run_inspect_job(const message::Job& job, JobSources& sources, Channel& parent);

}  // namespace farframe
