#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// The same primitives with indices, and one vertex for all that are alike in every attribute. It is not finished.
Mesh weld(const Mesh& mesh);

// For each vertex, a number from 0 up that it shares with the others at the same position.
Buffer<uint32_t> number_places(const Mesh& mesh);

// Whether normals are made for it when it is drawn. Made from a simplified copy, they would show its facets and
// borders.
inline bool needs_normals(const Mesh& mesh) {
  return mesh.normals.empty() && mesh.smooth_by_angle;
}

// A vertex for each corner, with these normals. Its bounds are set, but it is not finished.
Mesh with_normals(const Mesh& mesh, Buffer<glm::vec3> normals);

// Adds the primitives of a mesh that has indices and the same attributes.
void append(Mesh& whole, const Mesh& more);

// The primitives of meshes that have indices and the same attributes, as one finished mesh.
MeshPtr join(std::span<const MeshPtr> meshes);

// Moves the vertices in each cell of a grid to one of them, and leaves out the triangles that then have no area. Of
// many separate triangles that are smaller than the cells, few remain, but they grow to cover about as much.
MeshPtr cluster_vertices(const Mesh& mesh, float cell_size);

}  // namespace farframe
