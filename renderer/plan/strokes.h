#pragma once

#include "renderer/plan/draw_list.h"

namespace farframe {

// Lines and points are drawn as triangles that face the camera, so no later stage knows of them. A stroke is one
// triangle strip: a cap at each end, laid out in pixels and put back at that end's depth. A point is a stroke of no
// length, whose two caps make a disc.
//
//        2---------------4           The corners of a line with round caps, in the strip's order.
//      0                   6         A and B are its ends, cut at the near plane.
//        A               B
//      1                   7
//        3---------------5
//
// These return a mesh in view space, with the attributes of the source's vertices. Sizes are in pixels.

// Outlines the drawable's lines, or the edges of its triangles.
MeshPtr stroke_lines(const Drawable& source, const View& view, float width);

// Opaque points that others hide are left out, which keeps a cloud of millions cheap. With `has_eye_dome`, the points
// are coloured by eye_dome_shades.
MeshPtr stroke_points(const Drawable& source, const View& view, float size, bool is_opaque, bool has_eye_dome);

constexpr float smallest_point_size = 2;

// A size at which the points just close up into the surface that they sample.
float fitting_point_size(const Drawable& source, const View& view);

}  // namespace farframe
