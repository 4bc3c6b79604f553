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

// Each distinct edge of a triangle mesh once, as pairs of vertices.
Buffer<uint32_t> edge_indices(const Mesh& mesh);

}  // namespace farframe
