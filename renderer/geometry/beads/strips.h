#pragma once

#include "renderer/geometry/beads/spans.h"
#include "renderer/geometry/beads/surface.h"

namespace farframe {

// How one side of a span is drawn. Seen along the wall, with the outside to the right:
//
//                          \                       \     upper ramp
//      -----.          -----)               --------.
//           |              /                        |
//      -----'          ---'                 -------,'
//                                               --'      lower ramp
//       riser           sloped               overhanging
//
// The ramps reach into the slabs above and below, so that all together make one surface with no ledges.
struct BeadSide {
  enum class Shape : uint8_t { none, riser, sloped, overhanging };

  // At one end of the span.
  struct Slope {
    float lean = 0;  // How far the wall moves inward for each unit that it rises.
    // How far inward the ramps go from the top and bottom corners of the bead, and how far up or down.
    glm::vec2 upper{0}, lower{0};
  };

  Shape shape = Shape::riser;
  std::array<Slope, 2> slopes{};
};

struct BeadFaces {
  std::array<BeadSide, 2> sides;  // Right, then left.
  bool has_top = true, has_bottom = true;
};

// Adds strips of triangles along spans to `surface`. The spans stray by up to `tolerance` from the toolpath.
void add_strips(const Mesh& toolpath, std::span<const Span> spans, std::span<const BeadFaces> faces,
                const BeadDetail& detail, float tolerance, Mesh& surface);

}  // namespace farframe
