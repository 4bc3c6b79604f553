#pragma once

#include <optional>

#include "renderer/cpu/find/kernels.h"

namespace farframe {

// Strokes are drawn this many pixels nearer than they are, so that they win over a surface that they lie on.
constexpr float stroke_lift = 0.25f;

// Lifts a depth, as in kernels::depth_at, or a vector of them.
template <class Depth>
[[gnu::always_inline]] inline void lift(Depth& depth, const View& view) {
  depth = view.perspective ? depth * (1 + stroke_lift / view.focal.x) : depth + stroke_lift / view.focal.x;
}

// The part of a line that is in view. Each member has a value for each of its ends.
struct SeenLine {
  glm::vec2 places[2];
  float depths[2];  // As in kernels::depth_at.
  float shares[2];  // Of the way along the whole line.
};

// Cuts a line in view space at the near plane and the sections, and where it is too far outside the picture to show at
// this width.
std::optional<SeenLine> cut_to_view(const View& view, std::span<const glm::dvec4> sections, const glm::vec3& from,
                                    const glm::vec3& to, float width);

}  // namespace farframe
