#pragma once

#include "renderer/scene/node.h"

// Whole parts that a model's file holds, but that a person would not call the model.
namespace farframe {

// Whether it is wholly clear, or scaled until it has no area.
bool shows_nothing(const Instance& instance);

// The numbers of the instances that are wide, level sheets under all the rest, and mostly clear or painted with a
// shadow. Instances that are strays already are passed over.
std::vector<size_t> find_shadow_planes(std::span<const Instance> instances, Axis up);

}  // namespace farframe
