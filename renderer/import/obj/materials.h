#pragma once

#include <map>
#include <set>

#include "renderer/import/reader.h"

namespace farframe::obj {

// The materials that `names` stand for, given what follows each "mtllib". One that is missing is left out.
std::map<std::string_view, MaterialPtr> load_materials(const ModelFile& file,
                                                       std::span<const std::string_view> libraries,
                                                       const std::set<std::string_view>& names, Warnings& warnings);

}  // namespace farframe::obj
