#pragma once

#include "renderer/plan/frame.h"

// Puts a scene's lights and materials into the terms of renderer/shading/interface.glsl.
namespace farframe {

// Sets the group's features, maps, factors and mappings from the rest of it.
void describe_material(ShadingGroup& group);

// Sets the frame's features, lighting, lamps and cavities.
void describe_lighting(const Shot& shot, Frame& frame);

// Whether occlusion is found at probes, as it is in a still under a panorama unless an option says how to find it.
bool has_probes(const Shot& shot);

// A depth can darken pixels this many cells away, and a cell has this many of the view's pixels to a side.
constexpr int cavity_reach_in_cells = 9;
int cavity_cell_size(const Shot& shot);

}  // namespace farframe
