#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

struct DetailLevel {
  MeshPtr mesh;
  // In the mesh's own units. The level looks like the original in a picture whose pixels are as large as this.
  float error;
};

// What becomes of the edges that have a triangle on one side only. Another mesh may meet them, so they keep their
// shape either way.
enum class Border {
  locked,        // Every vertex on them stays.
  straightened,  // A vertex that lies in line with its neighbours may go.
};

// Ever coarser copies of a triangle mesh, each with under half of the last one's triangles, until one has no more
// than `fewest_triangles` or nothing more can go. Their vertices lie where the mesh's do. The errors count shape,
// colours, UVs, normals and seams. The work is linear, and quickest for a mesh of some thousands of triangles.
std::vector<DetailLevel> collapse_edges(const Mesh& mesh, Border border, size_t fewest_triangles);

}  // namespace farframe
