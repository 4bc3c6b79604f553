#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// Gives `to` these vertices of `from`, in this order, with every attribute that they have.
inline void copy_vertices(const Mesh& from, std::span<const uint32_t> vertices, Mesh& to) {
  const auto pick = [&](const auto& values, auto& picked) {
    picked.resize(values.empty() ? 0 : vertices.size());
    for (size_t i = 0; i < picked.size(); ++i) picked[i] = values[vertices[i]];
  };
  pick(from.positions, to.positions);
  pick(from.normals, to.normals);
  pick(from.uvs[0], to.uvs[0]);
  pick(from.uvs[1], to.uvs[1]);
  pick(from.colors, to.colors);
  pick(from.tangents, to.tangents);
}

}  // namespace farframe
