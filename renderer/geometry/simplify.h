#pragma once

#include <functional>

#include "renderer/scene/mesh.h"

namespace farframe {

// The most triangles in a piece. Work on so few stays on the calling thread.
constexpr size_t detail_piece_size = 8192;

struct DetailLevel {
  MeshPtr mesh;  // Null stands for the whole of the original.
  float error;   // In the mesh's own units.
};

struct DetailPiece {
  Box<float> bounds;
  std::vector<DetailLevel> levels;  // From exact to coarse.
  // In a mesh that was cut: the piece's triangles, and a hash of their vertices.
  std::shared_ptr<const Buffer<uint32_t>> triangles;
  size_t hash = 0;
};

// Halves a triangle mesh across its longest side until the pieces are small, and gives each piece a chain of levels,
// each made from the one before. The first collapse edges and keep the piece's border, so neighbours at different
// levels still meet. The rest cluster vertices on ever coarser grids, which is quick and works on any mesh. A level's
// error includes those before it. Gives nothing if `should_stop` says so on the way.
// The mesh may be an edit of the one that `earlier` came from. If it has as many triangles, and most of those pieces
// are unchanged, only the others are simplified.
std::vector<DetailPiece> simplify_in_pieces(const Mesh& mesh, std::span<const DetailPiece> earlier,
                                            const std::function<bool()>& should_stop);

}  // namespace farframe
