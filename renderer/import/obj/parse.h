#pragma once

#include <string_view>

#include "renderer/scene/polygon_mesh.h"

namespace farframe::obj {

// Consecutive faces, lines or points. The names are unset where they carry on from the run before.
struct Run {
  std::optional<std::string_view> object, group, material;
  FaceList faces;
};

// An OBJ file's statements. The views point into its text, and every index is in range.
struct Contents {
  Mesh pool;
  std::vector<Run> runs;
  std::vector<std::string_view> libraries;  // What follows each "mtllib".
  Warnings warnings;
};

Contents parse(std::string_view text);

}  // namespace farframe::obj
