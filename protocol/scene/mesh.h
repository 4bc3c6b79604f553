#pragma once

#include "protocol/json/field.h"
#include "renderer/scene/mesh.h"

namespace farframe {

// A mesh as one piece for each material that its faces name. The materials are left unread, since a name may come to
// mean something else while the mesh stays the same.
struct MeshPieces {
  struct Piece {
    MeshPtr mesh;
    std::optional<size_t> face;  // The first face that has its material. Unset if it takes the node's.
  };

  std::vector<Piece> pieces;
  Warnings warnings;
};

MeshPieces read_mesh(const Field& field);

}  // namespace farframe
