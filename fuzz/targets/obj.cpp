// OBJ, with its MTL files and the search for their textures.

#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  return walk_if(is_obj, input, "model.obj");
}
