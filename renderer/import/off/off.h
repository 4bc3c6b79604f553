#pragma once

#include "renderer/import/reader.h"

namespace farframe {

bool is_off(std::string_view text);
Model read_off(const ModelFile& file);

}  // namespace farframe
