#pragma once

#include "renderer/geometry/cutting/closure.h"
#include "renderer/geometry/cutting/fill.h"

namespace farframe {

// A solid is the meshes of triangles that share a node. This is one of those or, if all of the solid is closed, a piece
// that stands in for one at a level of detail.
struct SolidPiece {
  MeshPtr mesh;
  uint32_t source;  // Which of the solid's meshes. Pieces are listed in that order.
};

// What a mesh's vertices give a place on a cap's rim.
struct RimSample {
  Color color{1};
  std::array<glm::vec2, 2> uvs{};
};

// What a plane lays open of a solid, or of those of its pieces that have one colour. It lies where z is 0, and faces
// +Z.
struct Cap {
  uint32_t source;             // The mesh whose material it takes.
  std::vector<RimSample> rim;  // Evenly spread, if that has colours or UVs.
  std::vector<Segment> loops;
  FillRule rule;
  MeshPtr surface;  // Its `edges` are its outline.
};

struct CrossSection {
  glm::dmat4 placement{1};  // From the caps' space to the solid's.
  std::vector<Cap> caps;
  bool is_tangled = false;  // A cap was left out, since it would have taken too long to fill.
};

// The solid's space is that of its first mesh's positions. The plane cuts away the points p where
// dot(plane, (p, 1)) >= 0. The work goes with the clusters that it crosses.
CrossSection cut_solid(std::span<const SolidPiece> solid, const Closure& closure, const glm::dvec4& plane);

// Whether a triangle lies wholly within this height of the plane.
bool has_face_on(std::span<const SolidPiece> solid, const glm::dvec4& plane, double tolerance);

// The parts on a cap of the lines where dot(ruler, (x, y, 1)) is a whole number from `first` to `last`. Null for none.
MeshPtr rule_lines(const Cap& cap, const glm::dvec3& ruler, double first, double last);

}  // namespace farframe
