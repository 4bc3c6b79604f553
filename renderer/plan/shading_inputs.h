#pragma once

#include "renderer/plan/frame.h"

// Puts a scene's lights and materials into the terms of renderer/shading/interface.glsl.
namespace farframe {

// Sets the group's features, maps, factors and mappings from the rest of it.
void describe_material(ShadingGroup& group);

// Sets the frame's features, lighting and lamps.
void describe_lighting(const Shot& shot, Frame& frame);

}  // namespace farframe
