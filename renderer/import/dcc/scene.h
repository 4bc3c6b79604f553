#pragma once

#include "renderer/scene/model.h"

namespace farframe::dcc {

// Refuses a tree that has reached this depth, if it is past the limit.
void check_depth(size_t depth);

// The name of the unit that is this many metres long. Empty if it has none.
std::string unit_name(double meters);

// For a file that declares no up axis: the one that its program is known to use, or else Y.
Axis usual_up(std::string_view program, const Node& root);

// A lens from its vertical or horizontal field in degrees, and its width over its height. What is not sound is left at
// the default.
Camera perspective_lens(double field, bool is_horizontal, double aspect);
Camera orthographic_lens(const glm::dvec2& size);

// Adds the camera to the model, unless it faces nowhere.
void add_camera(std::string_view name, Camera lens, const glm::dvec3& position, const glm::dvec3& forward,
                const glm::dvec3& up, Model& model);

}  // namespace farframe::dcc
