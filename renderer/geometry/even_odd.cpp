#include "renderer/geometry/even_odd.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "renderer/geometry/cutting/fill.h"

namespace farframe {
namespace {

double cross(const glm::dvec2& a, const glm::dvec2& b) {
  return a.x * b.y - a.y * b.x;
}

// The plane of a flat outline. Its normal can't come from the signed area, since that of a bow tie is zero.
struct Plane {
  glm::dvec2 place(const glm::dvec3& point) const { return {dot(point - origin, right), dot(point - origin, up)}; }

  glm::dvec3 origin, right, up;
};

std::optional<Plane> plane_of(std::span<const glm::vec3> positions, std::span<const uint32_t> outline) {
  constexpr double flatness = 0.01;
  const glm::dvec3 origin = positions[outline[0]];
  const auto offset = [&](uint32_t vertex) { return glm::dvec3(positions[vertex]) - origin; };
  const auto farthest = [&](const auto& measure) { return offset(*std::ranges::max_element(outline, {}, measure)); };
  const glm::dvec3 along = farthest([&](uint32_t vertex) { return length(offset(vertex)); });
  const glm::dvec3 across = farthest([&](uint32_t vertex) { return length(glm::cross(along, offset(vertex))); });
  glm::dvec3 normal = normalize(glm::cross(along, across)), area(0);
  for (size_t i = 0; i < outline.size(); ++i) {
    if (!(std::abs(dot(normal, offset(outline[i]))) <= flatness * length(along))) return std::nullopt;
    area += glm::cross(offset(outline[i]), offset(outline[(i + 1) % outline.size()]));
  }
  if (dot(area, normal) < 0) normal = -normal;
  return Plane{origin, normalize(along), glm::cross(normal, normalize(along))};
}

// A convex outline turns one way at every corner, and goes up and comes down once.
bool is_convex(std::span<const glm::dvec2> points) {
  int summits = 0;
  bool was_rising = false;
  for (size_t i = 0; i < points.size() + 1; ++i) {
    const glm::dvec2 &from = points[i % points.size()], &at = points[(i + 1) % points.size()];
    if (!(cross(at - from, points[(i + 2) % points.size()] - at) > 0)) return false;
    summits += std::exchange(was_rising, at.y > from.y) && at.y <= from.y;
  }
  return summits == 1;
}

}  // namespace

std::optional<std::vector<OutlinePoint>> fill_if_crossed(std::span<const glm::vec3> positions,
                                                         std::span<const uint32_t> outline,
                                                         std::span<const uint32_t> triangles) {
  constexpr double rounding = 1e-7;
  const std::optional<Plane> plane = outline.size() > 3 ? plane_of(positions, outline) : std::nullopt;
  if (!plane) return std::nullopt;
  std::vector<glm::dvec2> points;
  for (const uint32_t vertex : outline) points.push_back(plane->place(positions[vertex]));
  if (is_convex(points)) return std::nullopt;

  double covered = 0, overturned = 0;
  for (size_t i = 0; i < triangles.size(); i += 3) {
    const auto corner = [&](size_t n) { return plane->place(positions[triangles[i + n]]); };
    const double area = cross(corner(1) - corner(0), corner(2) - corner(0)) / 2;
    covered += std::abs(area);
    overturned += std::max(0.0, -area);
  }
  // An overturned triangle proves a crossing. Without one, a crossing is unlikely, and not worth a long search.
  const bool is_crossed = overturned > rounding * covered;
  const int64_t count = std::ssize(outline);
  int64_t steps = is_crossed ? std::min<int64_t>(100'000'000, 1'000'000 * count) : 1000 * count;
  std::vector<Segment> sides;
  for (size_t i = 0; i < points.size(); ++i) sides.push_back({points[i], points[(i + 1) % points.size()]});
  const std::optional<Filling> filling = fill_outlines(sides, {.is_even_odd = true}, steps);
  if (!filling) {
    if (!is_crossed) return std::nullopt;
    throw Error(ErrorCode::limit_exceeded, "this polygon of {} corners crosses itself and is too tangled to fill",
                outline.size());
  }
  if (!is_crossed && std::abs(filling->area() - covered) <= rounding * covered) return std::nullopt;
  std::vector<OutlinePoint> corners;
  for (const uint32_t point : filling->triangles) {
    const uint32_t side = filling->sources[point];
    const glm::dvec2 along = sides[side].to - sides[side].from;
    const double share = dot(filling->points[point] - sides[side].from, along) / dot(along, along);
    corners.push_back({side, static_cast<uint32_t>((side + 1) % sides.size()), static_cast<float>(share)});
  }
  return corners;
}

}  // namespace farframe
