#pragma once

#include "renderer/import/obj/classic_material.h"
#include "renderer/import/obj/udim.h"

namespace farframe::obj {

// One material's statements in an MTL file, or in the OBJ file itself.
struct Definition {
  std::string_view name;
  std::string_view statements;
  std::string_view library;  // The file's path.
  bool from_blender = false;
  bool links_alpha = false;  // Its exporter writes "map_d" wherever a texture's alpha is opacity.
};

struct MtlMaterial : ClassicMaterial {
  bool opacity_from_tr = false;
};

// A name or a path without the comment after it. "Material #25" has none.
std::string_view without_comment(std::string_view text);

// The views point into the arguments.
std::vector<Definition> split_library(std::string_view text, std::string_view path);

// What can't be read is left out with a warning.
MtlMaterial read_material(const Definition& definition, UdimTiles& images, Warnings& warnings);

}  // namespace farframe::obj
