#pragma once

#include <functional>

#include "renderer/geometry/edge_collapse.h"

namespace farframe {

// The most triangles in a piece that is not cut further. Work on so few stays on the calling thread.
constexpr size_t detail_piece_size = 8192;

struct DetailPiece;
using DetailPiecePtr = std::shared_ptr<const DetailPiece>;

// Some of a mesh, or all of it, at several levels of detail. Every level keeps the piece's border, so neighbours meet
// at any levels.
struct DetailPiece {
  Box<float> bounds;
  std::vector<DetailLevel> levels;       // From fine to coarse. Each error includes those of the finer levels.
  std::vector<DetailPiecePtr> children;  // The same triangles in smaller pieces, whose levels are finer still.
  // For the smallest pieces of a mesh that was cut, whose first level is exact: their triangles, and a hash of those.
  std::shared_ptr<const Buffer<uint32_t>> triangles;
  size_t hash = 0;
};

// Quarters a triangle mesh until the pieces are small, and simplifies those. Each four are then joined, which frees
// the borders between them, and simplified further, up to the whole. Gives null if `should_stop` says so on the way.
// The mesh may be an edit of the one that `earlier` came from. If it has as many triangles, and most of those pieces
// are unchanged, only the others are simplified.
DetailPiecePtr simplify_in_pieces(const Mesh& mesh, const DetailPiecePtr& earlier,
                                  const std::function<bool()>& should_stop);

}  // namespace farframe
