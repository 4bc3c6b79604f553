#pragma once

#include <array>

#include "renderer/plan/draw_list.h"
#include "renderer/scene/scene.h"

namespace farframe {

// The near plane and four sides in view space. A point p is inside where dot(plane, (p, 1)) >= 0 for each.
using Frustum = std::array<glm::dvec4, 5>;

// The frustum through a rectangle of the picture.
Frustum make_frustum(const View& view, const glm::dvec2& top_left, const glm::dvec2& bottom_right);

// Tests boxes in a drawable's own coordinates, against a frustum and the drawable's sections.
class BoxCuller {
 public:
  BoxCuller(const Frustum& frustum, const Drawable& drawable);
  bool is_outside(const Box<float>& box) const;
  bool is_inside(const Box<float>& box) const;

 private:
  std::array<glm::dvec4, std::tuple_size_v<Frustum> + Section::most> planes_;
  size_t count_ = 0;
};

struct ClippedPolygon {
  std::array<glm::dvec3, 16> corners;
  size_t count = 0;
};

// Triangles that share an edge are cut at the same point of it, so no crack opens.
ClippedPolygon clip(const std::array<glm::vec3, 3>& triangle, const Frustum& frustum,
                    std::span<const glm::dvec4> sections = {});

}  // namespace farframe
