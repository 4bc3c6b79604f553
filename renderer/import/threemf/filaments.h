#pragma once

#include "renderer/import/threemf/package.h"
#include "renderer/scene/color.h"

namespace farframe::threemf {

// The colour of each filament of a Bambu Studio, OrcaSlicer, PrusaSlicer or Cura project, where it has one.
std::vector<std::optional<Color>> read_filament_colors(const Package& package);

}  // namespace farframe::threemf
