#pragma once

#include "renderer/scene/node.h"

namespace farframe {

struct Angles {
  double azimuth, elevation;  // Degrees.
};

constexpr Angles usual_angles{30, 20};

// The direction from which the instances show best. An angle that is given is kept, and the other chosen to suit it.
Angles best_view(std::span<const Instance> instances, std::optional<double> azimuth, std::optional<double> elevation);

}  // namespace farframe
