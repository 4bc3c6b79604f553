#pragma once

#include "renderer/geometry/cutting/closure.h"
#include "renderer/geometry/cutting/fill.h"

namespace farframe {

// A place on the edge between two of a mesh's vertices.
struct EdgePlace {
  template <class Value>
  Value among(const Buffer<Value>& values) const {
    return mix(values[from], values[to], share);
  }

  uint32_t from, to;
  float share;
};

// What a plane lays open of a solid, or of those of its pieces that have one colour. It lies where z is 0, and faces
// +Z.
struct Cap {
  uint32_t mesh;               // The one whose material it takes,
  std::vector<EdgePlace> rim;  // and places on that, evenly spread around the cap, to take a colour from.
  std::vector<Segment> loops;
  FillRule rule;
  MeshPtr surface;  // Its `edges` are its outline.
};

struct CrossSection {
  glm::dmat4 placement{1};  // From the caps' space to the solid's.
  std::vector<Cap> caps;
  bool is_tangled = false;  // A cap was left out, since it would have taken too long to fill.
};

// A solid is meshes of triangles that share a node, and its space is that of the first one's positions. The plane cuts
// away the points p where dot(plane, (p, 1)) >= 0. The work goes with the clusters that it crosses.
CrossSection cut_solid(std::span<const MeshPtr> solid, const Closure& closure, const glm::dvec4& plane);

// Whether a triangle lies wholly within this height of the plane.
bool has_face_on(std::span<const MeshPtr> solid, const glm::dvec4& plane, double tolerance);

// The parts on a cap of the lines where dot(ruler, (x, y, 1)) is a whole number from `first` to `last`. Null for none.
MeshPtr rule_lines(const Cap& cap, const glm::dvec3& ruler, double first, double last);

}  // namespace farframe
