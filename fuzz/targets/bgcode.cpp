// Binary G-code. The unit tests give seeds with no checksums, which a mutation would only break.

#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/toolpaths.h"
#include "renderer/import/bundle/unpack.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  if (!is_binary_gcode(input)) return false;
  Folder none;
  const auto budget = std::make_shared<UnpackBudget>(input.size());
  walk_toolpaths(read_binary_gcode({exact_copy(input), "", {}, none, budget}));
  return true;
}
