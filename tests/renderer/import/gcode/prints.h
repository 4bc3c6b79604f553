#pragma once

#include "tests/renderer/import/parts.h"

namespace farframe::test {

inline const std::string gcode_start = "G21\nG90\nM83\n";

// One lap of a 10 mm square, with relative extrusion. From 1.75 mm filament, its beads have an area of 0.0962 mm^2.
inline std::string square_at(double x, double y, double z) {
  return fmt::format("G0 X{0} Y{1} Z{4}\nG1 X{2} E.4\nG1 Y{3} E.4\nG1 X{0} E.4\nG1 Y{1} E.4\n", x, y, x + 10, y + 10,
                     z);
}

inline std::string tube_at(double x, double y, int layers = 3) {
  std::string text;
  for (int layer = 1; layer <= layers; ++layer) text += square_at(x, y, layer * 0.25);
  return text;
}

// The least and the most of the nozzle's path, as x, y, z and again.
inline std::vector<double> path_box(const Model& model) {
  Box<double> box;
  for (const glm::dvec3& corner : corners_of(model)) box.add(corner);
  return {box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z};
}

inline auto is_near(const std::vector<double>& values, double within = 1e-4) {
  return ::testing::Pointwise(::testing::DoubleNear(within), values);
}

inline std::vector<std::string> part_names(const Model& model) {
  std::vector<std::string> names;
  for (const NodePtr& child : model.root->children) names.push_back(child->name);
  return names;
}

}  // namespace farframe::test
