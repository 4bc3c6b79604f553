#pragma once

#include "renderer/import/reader.h"

namespace farframe {

// Binary or text, from version 7.
bool is_fbx(std::string_view bytes);
Model read_fbx(const ModelFile& file);

}  // namespace farframe
