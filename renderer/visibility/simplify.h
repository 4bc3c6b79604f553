#pragma once

#include <functional>

#include "renderer/scene/mesh.h"

namespace farframe {

struct DetailLevel {
  MeshPtr mesh;  // Null stands for the whole of the original.
  float error;   // In the mesh's own units.
};

struct DetailPiece {
  Box<float> bounds;
  std::vector<DetailLevel> levels;  // From exact to coarse.
};

// Cuts a triangle mesh into compact pieces and simplifies each. Gives nothing if `should_stop` says so on the way.
std::vector<DetailPiece> simplify_in_pieces(const Mesh& mesh, const std::function<bool()>& should_stop);

}  // namespace farframe
