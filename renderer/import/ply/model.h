#pragma once

#include "renderer/import/ply/layout.h"
#include "renderer/import/reader.h"

namespace farframe::ply {

// Reads the rows that follow a PLY or an OFF header.
Model read_model(const ModelFile& file, const Layout& layout);

}  // namespace farframe::ply
