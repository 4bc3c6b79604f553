#pragma once

#include "renderer/import/cad/step/exchange_file.h"
#include "renderer/scene/vectors.h"

// Units, points and placements. Each function throws `invalid_model` for an item that is not what it should be.
namespace farframe::step {

// What a representation's numbers are in.
struct Units {
  double millimeters = 1, radians = 1;
  double uncertainty = 1e-4;  // Millimetres within which two points are one.
};

// Of a representation's context. What it does not say keeps its default.
Units units_of(const Item& context);

// A list of two or three numbers.
glm::dvec3 read_triple(const Item& list);
glm::dvec3 read_point(const Item& point, const Units& units);
// Of length 1. `fallback` is for one that is unset or zero.
glm::dvec3 read_direction(const Item& direction, const glm::dvec3& fallback);

// From the frame that an axis placement or a transformation operator describes, to the space that it is in.
glm::dmat4 read_placement(const Item& placement, const Units& units);

}  // namespace farframe::step
