#pragma once

#include "renderer/import/reader.h"

namespace farframe {

bool is_3mf(std::string_view bytes);
// Whether the files of a zip are those of a 3MF.
bool is_3mf_package(Folder& zip);

Model read_3mf(const ModelFile& file);

}  // namespace farframe
