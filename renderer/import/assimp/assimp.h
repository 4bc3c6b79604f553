#pragma once

#include "renderer/import/reader.h"

// The formats that assimp reads for us. It sees the one file, and only that format's importer runs.
namespace farframe {

bool is_3ds(std::string_view bytes);
Model read_3ds(const ModelFile& file);

bool is_lightwave(std::string_view bytes);
Model read_lightwave(const ModelFile& file);

bool is_milkshape(std::string_view bytes);
Model read_milkshape(const ModelFile& file);

bool is_directx(std::string_view bytes);
Model read_directx(const ModelFile& file);

}  // namespace farframe
