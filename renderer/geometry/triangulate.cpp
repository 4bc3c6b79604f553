#include "renderer/geometry/triangulate.h"

#include <algorithm>
#include <array>

namespace farframe {
namespace {

// Positive where a, b, c run counter-clockwise.
double turn(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Drops the axis that the polygon faces most, so that its outline runs counter-clockwise.
std::vector<glm::dvec2> flatten(std::span<const glm::vec3> positions, std::span<const uint32_t> outline) {
  const glm::dvec3 first = positions[outline[0]];
  glm::dvec3 normal(0);
  for (size_t i = 2; i < outline.size(); ++i) {
    normal += cross(glm::dvec3(positions[outline[i - 1]]) - first, glm::dvec3(positions[outline[i]]) - first);
  }
  const glm::dvec3 size = abs(normal);
  const int facing = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
  const int u = (facing + 1) % 3, v = (facing + 2) % 3;
  std::vector<glm::dvec2> points;
  points.reserve(outline.size());
  for (const uint32_t vertex : outline) {
    const glm::dvec2 point(positions[vertex][u], normal[facing] < 0 ? -positions[vertex][v] : positions[vertex][v]);
    points.push_back(is_finite(point) ? point : glm::dvec2(0));
  }
  return points;
}

// Cuts off one corner at a time. Only a corner that is not convex can lie inside an ear, so those are kept in a k-d
// tree, which keeps long outlines from taking quadratic time.
class EarClipper {
 public:
  explicit EarClipper(std::vector<glm::dvec2> points) : points_(std::move(points)), links_(points_.size()) {
    const auto count = static_cast<uint32_t>(points_.size());
    for (uint32_t i = 0; i < count; ++i) links_[i] = {(i + count - 1) % count, (i + 1) % count};
    for (uint32_t i = 0; i < count; ++i) {
      if (turn_at(i) <= 0) blockers_.push_back(i);
    }
    boxes_.resize(blockers_.size());
    build_tree(0, blockers_.size());
  }

  void run(std::span<const uint32_t> outline, Buffer<uint32_t>& triangles) {
    // An outline that crosses itself can run out of ears. A few forced cuts usually free it.
    constexpr int most_forced_cuts = 32;
    int forced_cuts = 0;
    uint32_t corner = 1;
    for (size_t left = points_.size(), misses = 0; left > 2;) {
      const auto [before, after, _] = links_[corner];
      const bool stuck = misses >= left;
      if (!stuck && forced_cuts < most_forced_cuts && !is_ear(corner)) {
        corner = after;
        ++misses;
        continue;
      }
      forced_cuts += stuck;
      triangles.insert(triangles.end(), {outline[before], outline[corner], outline[after]});
      links_[before].after = after;
      links_[after].before = before;
      links_[corner].cut = true;
      // Skipping a corner avoids a fan of slivers.
      corner = links_[after].after;
      misses = 0;
      --left;
    }
  }

 private:
  struct Link {
    uint32_t before, after;
    bool cut = false;
  };
  struct Rectangle {
    glm::dvec2 min, max;
  };
  using Ear = std::array<glm::dvec2, 3>;

  double turn_at(uint32_t i) const { return turn(points_[links_[i].before], points_[i], points_[links_[i].after]); }

  void build_tree(size_t begin, size_t end) {
    if (begin == end) return;
    Rectangle box{points_[blockers_[begin]], points_[blockers_[begin]]};
    for (size_t i = begin; i < end; ++i)
      box = {min(box.min, points_[blockers_[i]]), max(box.max, points_[blockers_[i]])};
    const int axis = box.max.x - box.min.x > box.max.y - box.min.y ? 0 : 1;
    const size_t middle = (begin + end) / 2;
    std::nth_element(blockers_.data() + begin, blockers_.data() + middle, blockers_.data() + end,
                     [&](uint32_t a, uint32_t b) { return points_[a][axis] < points_[b][axis]; });
    boxes_[middle] = box;
    build_tree(begin, middle);
    build_tree(middle + 1, end);
  }

  static bool may_overlap(const Ear& ear, const Rectangle& box) {
    const glm::dvec2 low = min(ear[0], min(ear[1], ear[2])), high = max(ear[0], max(ear[1], ear[2]));
    if (low.x > box.max.x || low.y > box.max.y || high.x < box.min.x || high.y < box.min.y) return false;
    for (size_t i = 0; i < 3; ++i) {
      const glm::dvec2 &from = ear[i], &to = ear[(i + 1) % 3];
      if (turn(from, to, {to.y > from.y ? box.min.x : box.max.x, to.x > from.x ? box.max.y : box.min.y}) < 0) {
        return false;
      }
    }
    return true;
  }

  bool blocks(const Ear& ear, uint32_t corner) const {
    const glm::dvec2& point = points_[corner];
    return !links_[corner].cut && std::ranges::find(ear, point) == ear.end() && turn(ear[0], ear[1], point) >= 0 &&
           turn(ear[1], ear[2], point) >= 0 && turn(ear[2], ear[0], point) >= 0;
  }

  bool is_blocked(const Ear& ear, size_t begin, size_t end) const {
    const size_t middle = (begin + end) / 2;
    if (begin == end || !may_overlap(ear, boxes_[middle])) return false;
    return blocks(ear, blockers_[middle]) || is_blocked(ear, begin, middle) || is_blocked(ear, middle + 1, end);
  }

  bool is_ear(uint32_t corner) const {
    const Ear ear{points_[links_[corner].before], points_[corner], points_[links_[corner].after]};
    const double area = turn(ear[0], ear[1], ear[2]);
    // A repeated point or a spike has no area and can go. A point along a straight side stays, or it would leave a
    // crack.
    if (area == 0) return dot(ear[1] - ear[0], ear[2] - ear[1]) <= 0;
    return area > 0 && !is_blocked(ear, 0, blockers_.size());
  }

  std::vector<glm::dvec2> points_;
  std::vector<Link> links_;
  std::vector<uint32_t> blockers_;
  std::vector<Rectangle> boxes_;  // Of the subtree whose root is the blocker at the same index.
};

}  // namespace

void triangulate(std::span<const glm::vec3> positions, std::span<const uint32_t> outline, Buffer<uint32_t>& triangles) {
  if (outline.size() < 3) return;
  if (outline.size() == 3) {
    triangles.insert(triangles.end(), outline.begin(), outline.end());
  } else if (outline.size() == 4) {
    const auto at = [&](size_t i) { return glm::dvec3(positions[outline[i]]) - glm::dvec3(positions[outline[0]]); };
    // Where the halves would face opposite ways, the other diagonal is the one inside.
    const size_t first = dot(cross(at(1), at(2)), cross(at(2), at(3))) < 0 ? 1 : 0;
    for (const size_t step : {0, 1, 2, 0, 2, 3}) triangles.push_back(outline[(first + step) % 4]);
  } else {
    EarClipper(flatten(positions, outline)).run(outline, triangles);
  }
}

}  // namespace farframe
