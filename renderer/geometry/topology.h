#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// How a list of vertices joins up.
enum class Topology { triangles, triangle_strip, triangle_fan, lines, line_strip, line_loop, points };

// Each corner's vertex, even if the mesh has no indices.
Buffer<uint32_t> all_indices(const Mesh& mesh);

// Rewrites `mesh.indices`, given in that topology, as separate primitives, and sets `mesh.primitive`.
void apply_topology(Mesh& mesh, Topology topology);

// Makes the other side of every triangle its front.
void reverse_winding(Mesh& mesh);

// The edge that a triangle's corner starts runs to this corner.
constexpr size_t next_corner(size_t corner) {
  return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// For each corner of a triangle mesh, the first corner that starts the same edge, by its ends' positions and either
// way round.
Buffer<uint32_t> match_edges(const Mesh& mesh);

struct Edges {
  Buffer<uint32_t> indices;            // Two vertices for each edge.
  std::vector<uint32_t> cluster_ends;  // For each of the mesh's clusters, how many edges it and those before it have.
};

// The edges of a finished triangle mesh. One that several triangles have goes to the first.
Edges distinct_edges(const Mesh& mesh);

}  // namespace farframe
