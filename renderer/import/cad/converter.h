#pragma once

#include <functional>

#include "base/bytes.h"

namespace farframe {

struct CadRequest {
  std::string_view format;  // "step", "iges", "brep" or "fcstd".
  std::string_view file;
  bool with_measures = false;
};

// Meshes a CAD file, and gives an encoded cad::Document, which is as untrusted as the file. Throws an Error.
using CadConverter = std::function<Bytes(const CadRequest&)>;

namespace cad {

constexpr std::string_view step_endings = "step stp stpz p21";

// A converter that needs no CAD kernel. It gives the assembly's tree, with the files that it names and any triangles
// that it holds ready made, and leaves the solids empty.
Bytes outline(const CadRequest& request);

}  // namespace cad
}  // namespace farframe
