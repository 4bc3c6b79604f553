#include "renderer/geometry/cutting/trim.h"

#include <algorithm>

#include "renderer/geometry/cutting/crossing.h"
#include "renderer/geometry/cutting/fill.h"

namespace farframe {
namespace {

// A triangle's plane makes a section through the other solids, and the triangle is trimmed by those outlines in two
// dimensions. Only the strip that runs left from the triangle is sectioned, since no more counts toward its winding
// numbers. Its longest side lies along that strip, which keeps it narrow:
//
//     - - - -\- - - - -/- - - - - - -.- - - -
//             \       /          . '   \ ` .
//     - - - - -\- - -/- - - - -'--------\----`
//
// The section is made a hair above or below the triangle, so faces that are flush with it are plainly on one side.
class Stencil {
 public:
  Stencil(const Corners& corners, const Trimmer& trimmer) : hair_(trimmer.hair), steps_left_(trimmer.steps_left) {
    const auto side = [&](int i) { return corners[(i + 1) % 3] - corners[i]; };
    first_ = std::ranges::max({0, 1, 2}, {}, [&](int i) { return dot(side(i), side(i)); });
    const glm::dvec3 origin = corners[first_], to_apex = -side((first_ + 2) % 3);
    const glm::dvec3 right = normalize(side(first_)), normal = normalize(cross(right, to_apex)),
                     up = cross(normal, right);
    base_ = length(side(first_));
    apex_ = {dot(to_apex, right), dot(to_apex, up)};
    const auto row = [&](const glm::dvec3& axis) { return glm::dvec4(axis, -dot(axis, origin)); };
    strip_ = {{row(normal), row(up), row(right)},
              {-2 * hair_, -most_slide * hair_, -INFINITY},
              {2 * hair_, apex_.y + most_slide * hair_, base_ + most_slide * hair_}};
  }

  // One with no area has no plane.
  bool is_flat() const { return !(apex_.y > 1e-6 * hair_); }

  std::span<const uint32_t> find_near(const Solids& solids) {
    constexpr int64_t steps_a_box = 4, steps_a_triangle = 6;
    const auto boxes = static_cast<int64_t>(solids.tree.find(strip_, near_));
    steps_left_ -= steps_a_box * boxes + steps_a_triangle * std::ssize(near_);
    return near_;
  }

  // `side` is 1 for the section above, and -1 for that below.
  void add(const Corners& other, int side, uint32_t layer) {
    const auto value = [](const glm::dvec4& row, const glm::dvec3& point) {
      return dot(glm::dvec3(row), point) + row.w;
    };
    const auto height = [&](int i) { return value(strip_.rows[0], other[i]); };
    const auto up = [&](int i) { return value(strip_.rows[1], other[i]); };
    if (std::max({up(0), up(1), up(2)}) <= 0 || std::min({up(0), up(1), up(2)}) >= apex_.y) return;
    const std::array heights{height(0), height(1), height(2)};
    const double level = side * hair_;
    const auto ends = cross_triangle({heights[0] - level, heights[1] - level, heights[2] - level});
    if (!ends) return;
    // A crossing slides back onto the triangle's own plane if that is near, so that the two sides of a seam meet.
    const auto place = [&](EdgeCrossing end) {
      const glm::dvec3 &below = other[end.below], &above = other[end.above];
      const double exact = std::clamp(heights[end.below] / (heights[end.below] - heights[end.above]), 0.0, 1.0);
      if (std::abs(exact - end.share) * distance(below, above) < most_slide * hair_) end.share = exact;
      const glm::dvec3 point = end.between(below, above);
      return glm::dvec2(value(strip_.rows[2], point), value(strip_.rows[1], point));
    };
    const Segment segment{place((*ends)[0]), place((*ends)[1]), layer};
    const glm::dvec2 low = min(segment.from, segment.to), high = max(segment.from, segment.to);
    if (high.y <= 0 || low.y >= apex_.y || low.x >= base_) return;
    is_touched_ |= high.x > 0;
    segments_.push_back(segment);
  }

  bool is_empty() const { return segments_.empty(); }

  Remains trim(const FillRule& rule) {
    constexpr int64_t steps_a_segment = 32;
    segments_.insert(segments_.end(), {{{base_, 0}, apex_}, {apex_, {0, 0}}});
    steps_left_ -= steps_a_segment * std::ssize(segments_);
    std::optional<Filling> filling = fill_outlines(segments_, rule, steps_left_);
    if (!filling) return {};
    const double share = 2 * filling->area() / (base_ * apex_.y);
    // Where no outline comes near, a sliver can only be the shadow of a crack that lies off to the left.
    if (!is_touched_ || share < 1e-9 || share > 1 - 1e-9) return {.is_whole = share > 0.5};
    for (glm::dvec2& point : filling->points) {
      glm::dvec3 weights;
      const double of_apex = point.y / apex_.y, of_end = (point.x - of_apex * apex_.x) / base_;
      weights[first_] = 1 - of_end - of_apex;
      weights[(first_ + 1) % 3] = of_end;
      weights[(first_ + 2) % 3] = of_apex;
      point = {weights[1], weights[2]};
    }
    return {false, std::move(filling->points), std::move(filling->triangles)};
  }

 private:
  static constexpr double most_slide = 64;  // In hairs.

  double hair_;
  int64_t& steps_left_;
  int first_;  // The corner at (0, 0).
  double base_;
  glm::dvec2 apex_;
  Prism strip_;
  std::vector<uint32_t> near_;
  std::vector<Segment> segments_;
  bool is_touched_ = false;
};

bool is_clear_of(const Corners& corners, const Solids& solids, double hair) {
  const Box<double>& box = solids.tree.bounds();
  return any(lessThan(max(corners[0], max(corners[1], corners[2])), box.min - 2 * hair)) ||
         any(greaterThan(min(corners[0], min(corners[1], corners[2])), box.max + 2 * hair));
}

}  // namespace

Remains Trimmer::trim_face(const Corners& face, bool is_inside_out) const {
  if (is_clear_of(face, holes, hair)) return {.is_whole = true};
  Stencil stencil(face, *this);
  if (stencil.is_flat()) return {};
  for (const uint32_t i : stencil.find_near(holes))
    stencil.add(holes.triangles[i], is_inside_out ? 1 : -1, FillRule::holes);
  return stencil.is_empty() ? Remains{.is_whole = true} : stencil.trim({});
}

Remains Trimmer::trim_wall(const Corners& wall, size_t earlier) const {
  if (is_clear_of(wall, solid, hair)) return {};
  Stencil stencil(wall, *this);
  if (stencil.is_flat()) return {};
  for (const uint32_t i : stencil.find_near(solid)) {
    stencil.add(solid.triangles[i], 1, 1);
    stencil.add(solid.triangles[i], -1, 2);
  }
  if (stencil.is_empty()) return {};
  for (const uint32_t i : stencil.find_near(holes)) {
    stencil.add(holes.triangles[i], 1, FillRule::holes);
    if (i < earlier) stencil.add(holes.triangles[i], -1, FillRule::holes);
  }
  return stencil.trim({.layers = 3});
}

}  // namespace farframe
