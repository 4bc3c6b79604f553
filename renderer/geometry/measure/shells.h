#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// How the triangles of a mesh hang together. Corners at one position count as one vertex.
struct Shells {
  enum class Closure {
    closed,
    open,
    one_sided,  // It has no border, but its faces can't all be turned the same way, so it has no inside.
    doubled,    // Every face is stored at least twice.
  };

  uint32_t count = 0;
  Buffer<uint32_t> of_triangle;
  std::vector<bool> is_reversed;  // For each triangle: it is wound against most of its shell.
  Closure closure = Closure::closed;
  std::vector<uint32_t> open_edges;  // A corner that starts each edge of an odd number of triangles.
};

// No triangle may have two corners at one position.
Shells find_shells(const Mesh& mesh);

}  // namespace farframe
