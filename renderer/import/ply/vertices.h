#pragma once

#include "renderer/import/ply/layout.h"
#include "renderer/scene/mesh.h"

namespace farframe::ply {

// The rows of the vertex element, as points. Of Gaussian splats, the indices leave out the faintest.
Mesh read_vertices(const Body& body, const Layout& layout, size_t element, Warnings& warnings);

}  // namespace farframe::ply
