#pragma once

#include "renderer/scene/material.h"
#include "renderer/shading/interface.h"

namespace farframe::gl {

// NOLINTBEGIN(readability-identifier-naming)
#define vec2 alignas(8) glm::vec2
#define vec3 alignas(16) glm::vec3
#define vec4 alignas(16) glm::vec4
// NOLINTEND(readability-identifier-naming)
#include "renderer/gl/shaders/inputs.glsl"
#undef vec2
#undef vec3
#undef vec4

static_assert(map_count == texture_slot_count);

}  // namespace farframe::gl
