#pragma once

#include "renderer/import/reader.h"

namespace farframe {

bool is_binary_stl(std::string_view bytes);
Model read_binary_stl(const ModelFile& file);

bool is_text_stl(std::string_view text);
Model read_text_stl(const ModelFile& file);

}  // namespace farframe
