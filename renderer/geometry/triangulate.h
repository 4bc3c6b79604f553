#pragma once

#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// Appends the outline.size() - 2 triangles that fill a polygon, wound as it is. The outline is a list of indices into
// `positions`, all in range. It may be concave, bent out of plane, or bridged to holes; one that crosses itself gets
// some filling, not a particular one.
void triangulate(std::span<const glm::vec3> positions, std::span<const uint32_t> outline, Buffer<uint32_t>& triangles);

}  // namespace farframe
