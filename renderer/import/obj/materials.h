#pragma once

#include <map>
#include <set>

#include "renderer/import/obj/parse.h"
#include "renderer/import/obj/udim.h"
#include "renderer/import/reader.h"

namespace farframe::obj {

// The materials that `names` stand for. One that is missing is left out.
std::map<std::string_view, MaterialPtr> load_materials(const ModelFile& file, const Contents& contents,
                                                       const std::set<std::string_view>& names, Companions& companions,
                                                       UdimTiles& images, Warnings& warnings);

}  // namespace farframe::obj
