#pragma once

#include "renderer/scene/scene.h"

namespace farframe {

// The settings' camera with all that it leaves open set, except `near` and `far`, so that it frames the instances and
// then stays put.
Camera fit_camera(const Settings& settings, std::span<const Instance> instances);

// How far the ground's shadow spreads beyond a scene with these bounds. A product's picture leaves room for it.
double ground_reach(const Box<double>& bounds);

}  // namespace farframe
