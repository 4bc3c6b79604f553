// G-code as text.

#include "renderer/import/gcode/gcode.h"

#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/toolpaths.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  const Bytes text = exact_copy(input);
  if (!is_gcode(text.view())) return false;
  walk_toolpaths(gcode::read_print(text.view(), {}));
  walk_toolpaths(gcode::read_print(text.view(), {.layer = 2}));
  return true;
}
