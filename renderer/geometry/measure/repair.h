#pragma once

#include "renderer/scene/mesh.h"

// Mends how a mesh's triangles join, without changing the surface that they make. The mesh has only positions, indices
// and bounds. An open edge is given by the corner that starts it.
namespace farframe {

// Such a triangle has two corners at one position.
bool has_degenerate(const Mesh& mesh);
void drop_degenerate(Mesh& mesh);

// Programs round one corner differently for each face that has it. This joins the ends of open edges that lie within a
// few such roundings of each other, and returns false if there were none.
bool close_cracks(Mesh& mesh, std::span<const uint32_t> open_edges);

// Where one triangle's edge has several shorter ones along it, as around a slicer's painted faces, this gives the
// triangle their corners too. It returns false if there were none.
bool split_at_t_junctions(Mesh& mesh, std::span<const uint32_t> open_edges);

// Keeps the first of the triangles that have the same corners.
void drop_twins(Mesh& mesh);

}  // namespace farframe
