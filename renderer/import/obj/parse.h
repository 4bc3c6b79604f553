#pragma once

#include <string_view>

#include "renderer/geometry/polygon_mesh.h"

namespace farframe::obj {

// The indices of a corner's UV and normal.
struct alignas(8) Extras {
  uint32_t uv = Corner::none;
  uint32_t normal = Corner::none;

  bool operator==(const Extras&) const = default;
};

// Like a FaceList, but a third of the size for the plain triangles of most large files.
struct Faces {
  Primitive primitive = Primitive::triangles;
  Buffer<uint32_t> positions;  // For each corner.
  Buffer<Extras> extras;       // For each corner, or empty if none has a UV or a normal.
  Buffer<uint32_t> sizes;      // For each polygon, or empty if all are triangles.
  // No position lies outside these.
  uint32_t lowest = UINT32_MAX, highest = 0;

  Extras extras_at(size_t corner) const { return extras.empty() ? Extras{} : extras[corner]; }
};

// Consecutive faces, lines or points. The names are unset where they carry on from the run before.
struct Run {
  std::optional<std::string_view> object, group, material;
  Faces faces;
};

// An OBJ file's statements. The views point into its text, and every index is in range.
struct Contents {
  Mesh pool;
  std::vector<Run> runs;
  std::vector<std::string_view> libraries;  // What follows each "mtllib".
  bool defines_materials = false;
  Warnings warnings;
};

Contents parse(std::string_view text);

}  // namespace farframe::obj
