#pragma once

#include "renderer/import/cad/converter.h"
#include "renderer/import/cad/document.h"

// Boundary representations, meshed by Open CASCADE. Only the converter's program links this folder.
namespace farframe::brep {

// Throws an Error for what it can't read. Open CASCADE may also crash on it, or never return.
cad::Document convert(const CadRequest& request);

}  // namespace farframe::brep
