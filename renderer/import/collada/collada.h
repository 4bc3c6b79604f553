#pragma once

#include "renderer/import/reader.h"

namespace farframe {

bool is_collada(std::string_view text);
Model read_collada(const ModelFile& file);

}  // namespace farframe
