#include "renderer/plan/frustum.h"

namespace farframe {

Frustum make_frustum(const View& view, const glm::dvec2& top_left, const glm::dvec2& bottom_right) {
  const glm::dvec4 divisor = view.perspective ? glm::dvec4(0, 0, -1, 0) : glm::dvec4(0, 0, 0, 1);
  const glm::dvec4 x = glm::dvec4(view.focal.x, 0, 0, 0) + double{view.center.x} * divisor;
  const glm::dvec4 y = glm::dvec4(0, view.focal.y, 0, 0) + double{view.center.y} * divisor;
  return {glm::dvec4(0, 0, -1, -view.near), x - top_left.x * divisor, bottom_right.x * divisor - x,
          y - top_left.y * divisor, bottom_right.y * divisor - y};
}

BoxCuller::BoxCuller(const Frustum& frustum, const Drawable& drawable) {
  const glm::dmat4 to_view = translation_matrix(drawable.offset) * glm::dmat4(glm::dmat3(drawable.linear)) *
                             translation_matrix(-drawable.pivot);
  for (const glm::dvec4& plane : frustum) planes_[count_++] = plane * to_view;
  for (const glm::dvec4& plane : drawable.sections) planes_[count_++] = plane * to_view;
}

bool BoxCuller::is_outside(const Box<float>& box) const {
  const Box<double> wide{box.min, box.max};
  return std::ranges::any_of(std::span(planes_).first(count_),
                             [&](const glm::dvec4& plane) { return wide.reach(plane) + plane.w < 0; });
}

bool BoxCuller::is_inside(const Box<float>& box) const {
  const Box<double> wide{box.min, box.max};
  return std::ranges::all_of(std::span(planes_).first(count_),
                             [&](const glm::dvec4& plane) { return wide.reach(-plane) <= plane.w; });
}

ClippedPolygon clip(const std::array<glm::vec3, 3>& triangle, const Frustum& frustum,
                    std::span<const glm::dvec4> sections) {
  ClippedPolygon polygon{{triangle[0], triangle[1], triangle[2]}, 3};
  const auto cut_at = [&](const glm::dvec4& plane) {
    const auto is_inside = [&](const glm::dvec3& corner) { return dot(plane, glm::dvec4(corner, 1)) >= 0; };
    if (std::ranges::all_of(std::span(polygon.corners).first(polygon.count), is_inside)) return;
    ClippedPolygon kept;
    for (size_t i = 0; i < polygon.count && kept.count + 2 <= kept.corners.size(); ++i) {
      const glm::dvec3 &from = polygon.corners[i], &to = polygon.corners[(i + 1) % polygon.count];
      const double a = dot(plane, glm::dvec4(from, 1)), b = dot(plane, glm::dvec4(to, 1));
      if (a >= 0) kept.corners[kept.count++] = from;
      if ((a >= 0) != (b >= 0)) kept.corners[kept.count++] = (to * a - from * b) / (a - b);
    }
    polygon = kept;
  };
  std::ranges::for_each(sections, cut_at);
  std::ranges::for_each(frustum, cut_at);
  return polygon;
}

}  // namespace farframe
