#pragma once

#include <sys/types.h>

#include "renderer/scene/vectors.h"

// Shading is one source: the GLSL files in this folder, which also compile as C++. README.md says what they may use.
namespace farframe {

// NOLINTBEGIN(readability-identifier-naming)
#define vec2 alignas(8) glm::vec2
#define vec3 alignas(16) glm::vec3
// NOLINTEND(readability-identifier-naming)
#include "renderer/shading/interface.glsl"
#undef vec2
#undef vec3

}  // namespace farframe
