#pragma once

#include "renderer/plan/frame.h"

namespace farframe::gl {

// A rectangle of the picture, in pixels from its top left.
struct Area {
  glm::ivec2 corner, size;
};

// A part of the picture that is drawn in one go. Shading its cavities takes a margin round the pixels that are kept.
struct TileAreas {
  Area drawn, kept;
};

std::vector<TileAreas> lay_tiles(const Frame& frame);

}  // namespace farframe::gl
