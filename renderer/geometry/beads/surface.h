#pragma once

#include "renderer/geometry/beads/layers.h"

namespace farframe {

// How a toolpath's beads are to be drawn. Lengths are in the toolpath's units.
struct BeadDetail {
  float pixel;
  // From 0 to 1: how round the beads look from the side, and from above. With none, a wall is one smooth surface.
  float wall_relief, top_relief;
  bool shows_inside;  // Whether infill may be seen, as in a section.

  bool operator==(const BeadDetail&) const = default;
};

// The width and height of a typical bead. There must be a layer.
glm::vec2 typical_bead(std::span<const ToolpathLayer> layers);

// The beads as triangles with normals, in pieces. They are strips that overlap, and not a closed surface.
std::vector<MeshPtr> make_bead_surface(const Mesh& toolpath, std::span<const ToolpathLayer> layers,
                                       const BeadDetail& detail);

}  // namespace farframe
