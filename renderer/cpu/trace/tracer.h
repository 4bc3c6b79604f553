#pragma once

#include "renderer/cpu/gather/drawable_table.h"
#include "renderer/cpu/trace/ray_scene.h"

namespace farframe {

// Gives the points that the camera sees in these rows what rays find around them: shadows, occlusion, reflections and
// what lies behind glass. What those rays meet becomes more points for the same shader, so there is one material model.
// There is one entry of `points` for each band.
void trace_light(const DrawableTable& table, const RayScene& scene, std::span<PointLists* const> points, Rows rows);

}  // namespace farframe
