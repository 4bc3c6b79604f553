#pragma once

#include "renderer/geometry/beads/layers.h"

namespace farframe {

// A straight piece of bead, which stands for some lines in a row.
struct Span {
  glm::vec3 from, to;
  glm::vec2 bead;
  float length;  // Seen from above. It is not 0.
  ToolpathLayer::Run lines;
  bool is_joined;  // To the span before it.
  // Where it may be seen from.
  bool is_seen = true, is_seen_from_above = true, is_seen_from_below = true;
  std::array<bool, 2> is_seen_from_side{true, true};  // Right, then left.

  glm::vec2 direction() const { return glm::vec2(to - from) / length; }
};

// A layer that stands for itself and any just below it.
struct Slab {
  const ToolpathLayer* layer;
  float least_height;  // Of its beads. 0 if it stands for no other.
  std::vector<Span> spans;

  float height() const { return std::max(least_height, layer->bead.y); }
};

// Merges layers up to `most_height`, and lines for as long as they keep within `tolerance` of their span.
std::vector<Slab> make_slabs(const Mesh& toolpath, std::span<const ToolpathLayer> layers, float most_height,
                             float tolerance);

// Works out where each span may be seen from. Whatever lies within `depth` of the outside counts as seen.
void find_seen_spans(std::span<Slab> slabs, const Box<float>& bounds, float cell_size, float depth);

inline glm::vec2 right_of(const glm::vec2& direction) {
  return {direction.y, -direction.x};
}

}  // namespace farframe
