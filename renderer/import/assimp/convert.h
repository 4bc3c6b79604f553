#pragma once

#include "renderer/import/assimp/load.h"
#include "renderer/import/reader.h"

namespace farframe::assimp {

// Everything but the up axis and the unit, which each format states in its own way. The scene is untrusted.
Model convert(const aiScene& scene, const Format& format, const ModelFile& file);

// One for each of the scene's materials. Null where no mesh uses it, or where assimp made it up.
std::vector<MaterialPtr> convert_materials(const aiScene& scene, const Format& format, const ModelFile& file,
                                           Warnings& warnings);

}  // namespace farframe::assimp
