#pragma once

#include "renderer/import/reader.h"

namespace farframe {

bool is_ply(std::string_view bytes);
Model read_ply(const ModelFile& file);

}  // namespace farframe
