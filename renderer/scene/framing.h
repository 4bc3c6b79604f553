#pragma once

#include "renderer/scene/scene.h"

namespace farframe {

// The settings' camera with all that it leaves open set, except `near` and `far`, so that it frames the instances and
// then stays put.
Camera fit_camera(const Settings& settings, std::span<const Instance> instances);

}  // namespace farframe
