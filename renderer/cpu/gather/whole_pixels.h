#pragma once

#include "renderer/cpu/gather/drawable_table.h"

namespace farframe {

// A pixel that one triangle fills. It needs no merging or blending, so it is only listed here, and is later
// interpolated, shaded and written in one go. Most pixels of most pictures are such.
struct WholePixel {
  uint32_t id;
  uint16_t x, row;  // Within its band.
};

struct WholePixels {
  uint32_t group;
  Buffer<WholePixel> pixels;
};

// Whether each of a group's whole pixels stands for the block of two by two that starts there. A texture has detail
// that a block would lose.
inline bool is_shaded_in_blocks(const Frame& frame, const ShadingGroup& group) {
  return frame.is_coarse && !group.is_textured();
}

std::vector<WholePixels> sort_by_group(const DrawableTable& table, Buffer<WholePixel> pixels);

}  // namespace farframe
