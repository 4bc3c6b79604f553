#pragma once

#include "protocol/json/field.h"

namespace farframe {

// A quaternion, or an axis and degrees.
glm::dmat4 read_rotation(const Field& field);

// A list of three numbers that are not all zero, scaled to unit length.
glm::dvec3 read_direction(const Field& field);

// Rows of four numbers, or sixteen numbers column by column. The bottom row must be 0, 0, 0, 1.
glm::dmat4 read_matrix(const Field& field);

// From whichever of its ways of being placed a node uses.
glm::dmat4 read_placement(const Field& node);

}  // namespace farframe
