#include "renderer/import/dcc/holes.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace farframe::dcc {
namespace {

struct Corner {
  glm::dvec2 point;
  uint32_t vertex;
};
using FlatRing = std::vector<Corner>;

// Positive where `c` is to the left of the way from `a` to `b`.
double side(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  const glm::dvec2 along = b - a, across = c - a;
  return along.x * across.y - along.y * across.x;
}

glm::dvec3 area_vector(std::span<const glm::vec3> positions, const Ring& ring) {
  const auto at = [&](size_t i) { return glm::dvec3(positions[ring[i]]) - glm::dvec3(positions[ring[0]]); };
  glm::dvec3 sum(0);
  for (size_t i = 2; i < ring.size(); ++i) sum += cross(at(i - 1), at(i));
  return sum;
}

// Whether `point` is within the polygon's angle at corner `i`. That tells apart the corners that bridges have doubled.
bool opens_toward(const FlatRing& ring, size_t i, const glm::dvec2& point) {
  const glm::dvec2 before = ring[(i + ring.size() - 1) % ring.size()].point, at = ring[i].point,
                   after = ring[(i + 1) % ring.size()].point;
  const bool left_of_first = side(before, at, point) >= 0, left_of_second = side(at, after, point) >= 0;
  return side(before, at, after) > 0 ? left_of_first && left_of_second : left_of_first || left_of_second;
}

// A corner of the counter-clockwise ring that `from` can see. A ray to the right meets some edge, whose right end will
// do unless other corners stand in the way. Of those, the one nearest in angle to the ray is hidden by nothing.
std::optional<size_t> visible_corner(const FlatRing& ring, const glm::dvec2& from) {
  std::optional<size_t> best;
  glm::dvec2 hit(INFINITY, from.y);
  for (size_t i = 0; i < ring.size(); ++i) {
    const size_t next = i + 1 == ring.size() ? 0 : i + 1;
    const glm::dvec2 a = ring[i].point, b = ring[next].point;
    if (a.y > from.y || b.y < from.y || a.y == b.y) continue;
    const double x = glm::mix(a.x, b.x, (from.y - a.y) / (b.y - a.y));
    if (x < from.x || x >= hit.x) continue;
    hit.x = x;
    best = a.y == from.y || (b.y != from.y && a.x > b.x) ? i : next;
  }
  if (!best) return std::nullopt;
  const glm::dvec2 end = ring[*best].point;
  const double upward = end.y < from.y ? -1 : 1;
  std::pair<double, double> least(INFINITY, INFINITY);
  for (size_t i = 0; i < ring.size(); ++i) {
    const glm::dvec2 point = ring[i].point, offset = point - from;
    const bool in_the_way = offset.x > 0 && point.x <= std::max(end.x, hit.x) && upward * offset.y >= 0 &&
                            upward * side(hit, end, point) >= 0 && upward * side(end, from, point) >= 0;
    if ((!in_the_way && point != end) || !opens_toward(ring, i, from)) continue;
    const std::pair rank(offset.x > 0 ? std::abs(offset.y) / offset.x : 0, offset.x);
    if (rank >= least) continue;
    least = rank;
    best = i;
  }
  return best;
}

}  // namespace

Ring bridge_holes(std::span<const glm::vec3> positions, Ring outer, std::vector<Ring> holes) {
  const glm::dvec3 normal = area_vector(positions, outer), size = abs(normal);
  const int facing = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
  const auto flatten = [&](const Ring& ring) {
    FlatRing flat;
    for (const uint32_t vertex : ring) {
      const glm::vec3& position = positions[vertex];
      const glm::dvec2 point(position[(facing + 1) % 3], position[(facing + 2) % 3] * std::copysign(1, normal[facing]));
      flat.push_back({is_finite(point) ? point : glm::dvec2(0), vertex});
    }
    return flat;
  };
  // Each hole runs against the outer ring, from its rightmost corner.
  std::vector<FlatRing> flat_holes;
  for (Ring& hole : holes) {
    if (dot(area_vector(positions, hole), normal) > 0) std::ranges::reverse(hole);
    FlatRing& flat = flat_holes.emplace_back(flatten(hole));
    std::ranges::rotate(flat, std::ranges::max_element(flat, {}, [](const Corner& corner) { return corner.point.x; }));
  }
  // From right to left, so that no bridge crosses a hole that is yet to be joined.
  std::ranges::stable_sort(flat_holes, {}, [](const FlatRing& hole) { return -hole[0].point.x; });
  FlatRing ring = flatten(outer);
  for (FlatRing& hole : flat_holes) {
    const std::optional<size_t> landing = visible_corner(ring, hole[0].point);
    if (!landing) continue;
    hole.insert(hole.end(), {hole[0], ring[*landing]});
    ring.insert(ring.begin() + static_cast<ptrdiff_t>(*landing) + 1, hole.begin(), hole.end());
  }
  outer.resize(ring.size());
  std::ranges::transform(ring, outer.begin(), &Corner::vertex);
  return outer;
}

}  // namespace farframe::dcc
