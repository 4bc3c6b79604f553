#pragma once

#include "renderer/geometry/measure/surface.h"

namespace farframe {

// The steps that subtractions may still take, each of a few nanoseconds. They earn more for each triangle that they are
// given, so their time stays in step with their size.
struct CuttingBudget {
  static constexpr int64_t most_triangles = 20'000'000, steps_a_triangle = 3000;

  int64_t steps = 300'000'000;
  int64_t triangles = most_triangles;
};

struct Subtraction {
  enum class Outcome { untouched, cut, open, too_intricate };

  Outcome outcome;
  std::vector<Part> parts;                         // If it was cut: what is left of each part, and then the walls,
  std::shared_ptr<const StatedMeasures> measures;  // and their measures, where those are sure.
};

// The parts that hold triangles, placed about the first part's origin.
std::vector<PlacedMesh> surfaces_in(std::span<const Part> parts);

// Takes holes out of the solid that some parts make together. Each hole is the instances of a closed solid, which
// `to_solid` takes to the space of the parts' node. Any of them may be inside out, overlap the others, or be flush with
// them.
Subtraction subtract(std::span<const Part> solid, std::span<const std::vector<Instance>> holes,
                     const glm::dmat4& to_solid, const MaterialPtr& wall_material, CuttingBudget& budget);

}  // namespace farframe
