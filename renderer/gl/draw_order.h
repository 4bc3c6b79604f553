#pragma once

#include "renderer/plan/frame.h"

namespace farframe::gl {

// What drawables must have in common to be drawn by one call.
struct DrawState {
  uint32_t material;  // Its place in DrawOrder::materials.
  Winding culled, biased;
  bool tests_depth;
  bool is_indexed;

  auto operator<=>(const DrawState&) const = default;
};

// A frame's drawables, with those of one state together, and among them the copies of one mesh. It depends on the frame
// alone, since the order decides which of two coincident faces shows.
struct DrawOrder {
  struct Entry {
    uint32_t drawable;
    DrawState state;
  };

  explicit DrawOrder(const Frame& frame);

  std::vector<Entry> entries;
  // One for each set of features and maps. The groups that it stands for differ from it only in their factors.
  std::vector<const ShadingGroup*> materials;
};

}  // namespace farframe::gl
