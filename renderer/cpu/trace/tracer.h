#pragma once

#include "renderer/cpu/trace/ray_caster.h"

namespace farframe {

// Gives the points that the camera sees in these rows what rays find around them: shadows, occlusion, reflections and
// what lies behind glass. What those rays meet becomes more points for the same shader, so there is one material model.
void trace_light(const RayCaster& caster, std::span<PointList* const> lists, Rows rows);

}  // namespace farframe
