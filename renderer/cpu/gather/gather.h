#pragma once

#include "renderer/cpu/gather/whole_pixels.h"

namespace farframe {

// Some of a pixel's samples, and the point whose colour they take. See FragmentMerger.
struct MergedFragment {
  uint32_t pixel : 28;  // Within its band, row by row.
  uint32_t mask : 4;    // In a coarse frame, pixels of the block that starts there.
  PointLists::Place point;
};

// The points that a band shows. Unless the frame is coarse, both lists of fragments are in order of pixel.
struct GatheredBand {
  PointLists points;
  Buffer<MergedFragment> solids;    // A pixel's masks don't overlap.
  Buffer<MergedFragment> layers;    // A pixel's run from back to front.
  std::vector<WholePixels> wholes;  // None in a traced frame, whose rays need all of its points at once.
};

// Gives each pixel one point for each surface that looks different, so a dense mesh is shaded once a pixel and a
// crease or an outline is still antialiased.
GatheredBand gather(const DrawableTable& table, const Band& band);

// Part of gather. Makes a point for each see-through sheet in each pixel, and stacks them from back to front.
void gather_layers(const DrawableTable& table, const Band& band, GatheredBand& out);

}  // namespace farframe
