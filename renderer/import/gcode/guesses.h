#pragma once

#include "renderer/import/gcode/bodies.h"

// What must be worked out from the beads themselves, where comments don't say.
namespace farframe::gcode {

// Drops the first paths of a toolpath for as long as they lie around or beside the print, and nothing is laid on them.
// Returns whether there were any.
bool drop_purge_line_and_skirt(Mesh& toolpath);

// Makes the beads of the first layer reach the bed. Their height was measured from a purge line.
void rest_on_bed(Mesh& toolpath);

// For widths that come from the filament fed. A blob is cut down to size. With `may_be_thicker`, beads that are too
// thin to print show that the filament is 2.85 mm.
void mend_widths(std::span<Body> bodies, bool may_be_thicker);

}  // namespace farframe::gcode
