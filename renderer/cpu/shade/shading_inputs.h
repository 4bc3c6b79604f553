#pragma once

#include "renderer/cpu/plan/frame.h"

namespace farframe {

// Sets the uniforms of the current shading program.
void set_shading_inputs(GLuint program, const ShadingGroup& group, const Frame& frame);

}  // namespace farframe
