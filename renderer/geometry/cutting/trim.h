#pragma once

#include "base/bytes.h"
#include "renderer/geometry/cutting/triangle_tree.h"

namespace farframe {

// The surfaces of one or more closed solids.
struct Solids {
  explicit Solids(std::vector<Corners> all) : triangles(std::move(all)), tree(triangles) {}

  std::vector<Corners> triangles;
  TriangleTree tree;
};

// What is left of a triangle.
struct Remains {
  bool is_whole = false;
  // Otherwise, its pieces, if any. Their corners are given by the weights of the triangle's second and third.
  std::vector<glm::dvec2> weights;
  Buffer<uint32_t> triangles;
};

// Finds what is left of single triangles once holes are taken from a solid. The holes face outward. Surfaces that are
// less than `hair` apart count as flush. Its work is taken off `steps_left`, as for fill_outlines, and the result means
// nothing once those have run out.
struct Trimmer {
  // The solid's own surface stays where no hole lies just beneath it.
  Remains trim_face(const Corners& face, bool is_inside_out) const;
  // A hole's surface becomes a wall where the solid is on both of its sides, and no hole is on its outer one. Of walls
  // that coincide, that of the first hole stays. `earlier` is the number of triangles in the holes before this one.
  Remains trim_wall(const Corners& wall, size_t earlier) const;

  const Solids &solid, &holes;
  double hair;
  int64_t& steps_left;
};

}  // namespace farframe
