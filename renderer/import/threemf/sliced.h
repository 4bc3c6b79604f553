#pragma once

#include "renderer/import/threemf/package.h"
#include "renderer/scene/model.h"

// A sliced 3MF holds G-code for some of its plates, and often no mesh. So does Cura's UFP.
namespace farframe::threemf {

bool holds_gcode(const Package& package);

// The print on the plate that the options choose, or else on the first that was sliced.
Model read_sliced(const Package& package, const ModelOptions& options);

}  // namespace farframe::threemf
