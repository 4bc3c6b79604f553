#pragma once

#include "renderer/import/gcode/bodies.h"
#include "renderer/scene/model.h"

namespace farframe::gcode {

// Past any of these, a file is refused with `limit_exceeded`. docs/print.md lists them.
constexpr size_t most_lines = 50'000'000;
// One arc can make thousands of lines, so a file may have only so many for its size.
constexpr size_t lines_in_any_file = 200'000, lines_per_byte = 2;
constexpr size_t most_objects = 10'000;
constexpr double farthest_bead = 100'000;  // Millimetres from the origin, along any axis.

// The objects that some G-code prints, each a part that holds a toolpath (see geometry/beads/layers.h).
Model read_print(std::string_view text, const ModelOptions& options, const ObjectNames& names = {});

}  // namespace farframe::gcode
