#pragma once

#include "renderer/import/reader.h"

namespace farframe {

bool is_obj(std::string_view text);
Model read_obj(const ModelFile& file);

}  // namespace farframe
