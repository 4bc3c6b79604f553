#pragma once

#include "renderer/import/gcode/commands.h"
#include "renderer/scene/color.h"

// What slicers say in comments, each in its own way.
namespace farframe::gcode {

// Adds the commands that a comment stands for, if any. It is given without its ";" and blanks.
void read_comment(std::string_view comment, Commands& commands);

struct SlicerSettings {
  std::optional<double> filament_diameter;
  std::optional<double> layer_height;
  bool is_volumetric = false;                // E counts cubic millimetres.
  std::vector<std::optional<Color>> colors;  // By tool.
};

// From the comments before the first move, and those near the end.
SlicerSettings read_settings(std::string_view file);

// A filament is drawn opaque, even if it is clear.
std::optional<Color> filament_color(std::string_view text);

// The number that the text starts with, or 0.
double leading_number(std::string_view text);

}  // namespace farframe::gcode
