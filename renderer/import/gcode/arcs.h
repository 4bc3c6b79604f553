#pragma once

#include "renderer/import/gcode/commands.h"
#include "renderer/scene/vectors.h"

namespace farframe::gcode {

// The way of a G2 or G3 about the Z axis, as straight lines. One that has no centre is a single line.
class Arc {
 public:
  // `unit` is the length of the command's unit.
  Arc(const Command& command, double unit, const glm::dvec3& from, const glm::dvec3& to);

  int line_count() const { return line_count_; }
  double length() const { return length_; }
  // Lines count from 1.
  glm::dvec3 end_of_line(int line) const;

 private:
  glm::dvec3 from_, to_;
  glm::dvec2 center_{0};
  double sweep_ = 0;  // Counter-clockwise, in radians.
  double length_;
  int line_count_ = 1;
};

}  // namespace farframe::gcode
