#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// Integrals over a surface, of its normal n and of each coordinate times n. By the divergence theorem, a closed surface
// has the first zero and the second its volume times the identity. So they tell how nearly closed it is, in one pass
// and with no need for its triangles to share their corners.
struct SurfaceMoments {
  void add(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c);
  void add(const SurfaceMoments& other);
  // Negative for a surface that is inside out.
  double volume() const;
  // Whether its gaps could change the volume by no more than about this share.
  bool is_closed(double tolerance) const;

  Box<double> bounds;
  double area = 0;
  glm::dvec3 normals{0};
  glm::dmat3 moments{0};
};

// Of a mesh of triangles, with its positions moved by `offset`.
SurfaceMoments moments_of(const Mesh& mesh, const glm::dvec3& offset);

// Which triangles of some meshes belong to closed shells. A shell may be spread over the meshes, have cracks and
// pinholes, or have its triangles wound any way.
struct Closure {
  explicit Closure(std::span<const MeshPtr> meshes);

  bool holds(size_t mesh, size_t triangle) const { return is_whole || closed[mesh][triangle]; }

  bool is_whole;
  std::vector<double> areas;              // Of each mesh.
  std::vector<std::vector<bool>> closed;  // Unless it is whole.
};

}  // namespace farframe
