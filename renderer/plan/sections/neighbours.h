#pragma once

#include <span>
#include <vector>

#include "renderer/scene/vectors.h"

namespace farframe {

constexpr uint32_t hatch_styles = 6;

// The rectangle around one of a plane's caps.
struct Patch {
  glm::dvec2 low, high;
  uint32_t number;  // It picks the style, where no neighbour has that, so most stay while the plane moves.
  bool is_overlay;  // It only tints the others.
};

struct Standing {
  uint32_t style = 0;
  int depth = 0;  // In small steps below the plane. Where solids overlap, the smaller cap shows.
};

std::vector<Standing> stand_apart(std::span<const Patch> patches);

}  // namespace farframe
