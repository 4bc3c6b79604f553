// OBJ, with its MTL files and the search for their textures.

#include "base/text.h"
#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  Files files(input);
  const Bytes text = decode_text(files.main);
  if (!is_obj(text.view())) return false;
  import_and_walk(files.main, "model.obj", files);
  return true;
}
