#pragma once

#include "renderer/plan/draw_list.h"
#include "renderer/plan/kept.h"
#include "renderer/scene/shot.h"

namespace farframe {

struct StrokeStyle {
  float width;          // Of a line or a point, in pixels.
  bool hides_own;       // Whether its nearer points hide its farther ones.
  bool has_eye_dome;    // Whether its points are shaded by their depth.
  bool may_use_levels;  // Only a moving frame may, since they are made in the background.
};

// What to draw of a drawable's points, its lines or the edges of its triangles.
std::shared_ptr<const Strokes> plan_strokes(const Drawable& drawable, const View& view, const StrokeStyle& style,
                                            Kept& kept);

// The lines of the option `edges`: the outlines, creases and borders of a drawable's triangles.
std::shared_ptr<const Strokes> plan_feature_edges(const Drawable& drawable, const Shot& shot, Kept& kept);

constexpr float smallest_point_size = 2;

// A size at which the points just close up into the surface that they sample. Cropping the view does not change it.
float fitting_point_size(const Drawable& drawable, const View& view);

}  // namespace farframe
