#pragma once

#include <any>

#include "protocol/json/field.h"
#include "protocol/scene/memo.h"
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

// The long arrays that were read lately, so that editing a mesh's positions does not read its others again.
class MeshArrays {
 public:
  // `read` is given the field and the count, and checks the one against the other.
  template <class Array>
  Array get(const Field& field, size_t vertex_count, Array (*read)(const Field&, size_t)) {
    constexpr size_t lightest = 4096;
    if (field.json().weight() < lightest) return read(field, vertex_count);
    const Entry& entry = memo_.get(field.json(), [&] { return Entry{vertex_count, read(field, vertex_count)}; });
    const Array* known = std::any_cast<Array>(&entry.array);
    return known && entry.vertex_count == vertex_count ? *known : read(field, vertex_count);
  }

  void end_round() { memo_.end_round(); }

 private:
  struct Entry {
    size_t vertex_count;
    std::any array;
  };

  Memo<Entry> memo_;
};

MeshPieces read_mesh(const Field& field, MeshArrays& arrays);

}  // namespace farframe
