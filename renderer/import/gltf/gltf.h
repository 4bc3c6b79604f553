#pragma once

#include "renderer/import/reader.h"

namespace farframe {

// Whether this UTF-8 text is a JSON object with the top-level key "asset", which every glTF file has and no scene does.
// It allocates nothing and does not check that the JSON is valid.
bool is_gltf(std::string_view text);

bool is_glb(std::string_view bytes);

// Reads either form.
Model read_gltf(const ModelFile& file);

}  // namespace farframe
