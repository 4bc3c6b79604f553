#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "renderer/scene/vectors.h"

namespace farframe::dcc {

using Ring = std::vector<uint32_t>;

// One outline that runs round `outer` and, over a bridge there and back, round each hole, which is how `triangulate`
// takes a polygon with holes. The rings index `positions`, have three corners or more, and may run either way. A hole
// that lies outside is left out. The time grows with the number of holes times the number of corners.
Ring bridge_holes(std::span<const glm::vec3> positions, Ring outer, std::vector<Ring> holes);

}  // namespace farframe::dcc
