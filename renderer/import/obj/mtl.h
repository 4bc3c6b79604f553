#pragma once

#include "renderer/import/companions.h"
#include "renderer/import/obj/classic_material.h"

namespace farframe::obj {

// One material's statements in an MTL file.
struct Definition {
  std::string_view name;
  std::string_view statements;
  std::string_view library;  // The file's path.
  bool from_blender = false;
};

struct MtlMaterial : ClassicMaterial {
  bool opacity_from_tr = false;
};

// A name or a path without the comment after it. "Material #25" has none.
std::string_view without_comment(std::string_view text);

// The views point into the arguments.
std::vector<Definition> split_library(std::string_view text, std::string_view path);

// What can't be read is left out with a warning.
MtlMaterial read_material(const Definition& definition, Companions& companions, Warnings& warnings);

}  // namespace farframe::obj
