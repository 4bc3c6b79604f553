#pragma once

#include "renderer/cpu/trace/light_paths.h"

namespace farframe {

// Makes and casts a job's rays, a packet of points at a time. What they meet goes to the paths' found points.
void spread_rays(LightPaths& paths, const LightPaths::Job& job);

}  // namespace farframe
