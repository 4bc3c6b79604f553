#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// One corner of a face, for sources that index each attribute separately.
struct Corner {
  static constexpr uint32_t none = UINT32_MAX;

  uint32_t position;  // Also the index of its colour.
  uint32_t uv = none;
  uint32_t normal = none;

  bool operator==(const Corner&) const = default;
};

// Faces that share a material.
struct FaceList {
  Primitive primitive = Primitive::triangles;
  Buffer<Corner> corners;
  // The corners in each polygon. Empty for lines and points, and allowed to be for a list of triangles.
  Buffer<uint32_t> sizes;
};

// Makes a mesh of just the vertices that the faces use. `pool` supplies the origin, positions, colors, normals and
// uvs[0], which need not be of one length. Every index must be in range.
Mesh build_mesh(const Mesh& pool, const FaceList& faces);

}  // namespace farframe
