#pragma once

#include "renderer/import/threemf/settings_files.h"
#include "renderer/scene/color.h"

namespace farframe::threemf {

// The colour of each filament of a Bambu Studio, OrcaSlicer, PrusaSlicer or Cura project, where it has one.
std::vector<std::optional<Color>> read_filament_colors(const Package& package);

// Those of one printer in a PrusaSlicer 3 project, which calls it a config container.
std::vector<std::optional<Color>> read_prusa3_colors(const JsonValue& printer);

}  // namespace farframe::threemf
