#pragma once

#include "renderer/scene/node.h"

namespace farframe {

// Of a node and all that is under it, in the coordinates of the tree's root. Lines and points count only for the
// bounds.
struct Measures {
  size_t triangles = 0;
  Box<double> bounds;
  double area = 0;
  size_t shells = 0;
  bool watertight = false;
  bool has_toolpath = false;  // Its beads have a surface, which is not in `area` or `shells`.
  std::optional<double> volume;
  std::string no_volume_reason;
};

struct MeasuredPart {
  const Node* node;
  uint32_t number;  // 0 for a root that is no part.
  uint32_t parent;  // Its number, or 0.
  glm::dmat4 to_model;
  Measures measures;
};

// The root, and then each visible node under it, depth first. It points into the tree.
std::vector<MeasuredPart> measure_parts(const Node& root);

}  // namespace farframe
