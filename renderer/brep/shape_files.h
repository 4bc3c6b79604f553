#pragma once

#include "renderer/brep/shape_tree.h"

// The formats that Open CASCADE reads for us. Each function throws an Error or a Standard_Failure for a damaged file.
namespace farframe::brep {

// As text or binary.
TopoDS_Shape read_brep_file(std::string_view bytes);

// In millimetres, and healed.
std::pair<TopoDS_Shape, Labels> read_iges_file(std::string_view text, Warnings& warnings);

}  // namespace farframe::brep
