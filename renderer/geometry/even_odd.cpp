#include "renderer/geometry/even_odd.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace farframe {
namespace {

constexpr uint32_t none = UINT32_MAX;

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

// A line sweeps upward, holding the edges that it meets in order from the left. The inside lies between the first and
// the second, the third and the fourth, and so on. The order changes only at a corner or a crossing, and whenever an
// edge gets another partner there, the trapezoid that it had with the last one is finished.
class Sweep {
 public:
  explicit Sweep(std::vector<glm::dvec2> points) : points_(std::move(points)), edges_(points_.size()) {
    for (uint32_t i = 0; i < points_.size(); ++i) {
      const auto next = static_cast<uint32_t>((i + 1) % points_.size());
      edges_[i] = points_[i].y < points_[next].y ? Edge{i, next} : Edge{next, i};
      if (points_[i].y != points_[next].y) waiting_.push_back(i);
    }
    std::ranges::sort(waiting_, std::greater(), [&](uint32_t edge) { return bottom(edge); });
  }

  // False if it takes more than this many steps.
  bool run(size_t most_steps) {
    for (double y = waiting_.empty() ? INFINITY : bottom(waiting_.back()); y < INFINITY;) {
      pass_corners(y);
      y = settle(y, next_corner());
      if (steps_ > most_steps) return false;
    }
    return true;
  }

  std::vector<OutlinePoint> corners;
  double area = 0;

 private:
  struct Edge {
    uint32_t low, high;
    // For the left side of a trapezoid.
    uint32_t partner = none;
    double since = 0;
  };

  double bottom(uint32_t edge) const { return points_[edges_[edge].low].y; }
  double top(uint32_t edge) const { return points_[edges_[edge].high].y; }
  double share_at(uint32_t edge, double y) const { return (y - bottom(edge)) / (top(edge) - bottom(edge)); }
  double x_at(uint32_t edge, double y) const {
    return std::lerp(points_[edges_[edge].low].x, points_[edges_[edge].high].x, share_at(edge, y));
  }

  void pass_corners(double y) {
    std::erase_if(active_, [&](uint32_t edge) {
      if (top(edge) <= y) set_partner(edge, none, y);
      return top(edge) <= y;
    });
    for (; !waiting_.empty() && bottom(waiting_.back()) <= y; waiting_.pop_back()) {
      const auto place = std::ranges::partition_point(
          active_, [&](uint32_t edge) { return x_at(edge, y) < x_at(waiting_.back(), y); });
      steps_ += (active_.end() - place) / 16;
      active_.insert(place, waiting_.back());
    }
  }

  double next_corner() const {
    double y = waiting_.empty() ? INFINITY : bottom(waiting_.back());
    for (const uint32_t edge : active_) y = std::min(y, top(edge));
    return y;
  }

  // Orders and pairs the edges as they run just above `y`. Returns how far up that holds, which is `limit` at most.
  double settle(double y, double limit) {
    double end = limit;
    for (size_t i = 1; i < active_.size(); ++steps_) {
      const double meeting = crossing(active_[i - 1], active_[i]);
      if (meeting <= y) {
        std::swap(active_[i - 1], active_[i]);
        i = std::max<size_t>(1, i - 1);
      } else {
        end = std::min(end, meeting);
        ++i;
      }
    }
    for (size_t i = 0; i < active_.size(); ++i)
      set_partner(active_[i], i % 2 == 0 && i + 1 < active_.size() ? active_[i + 1] : none, y);
    return end;
  }

  // The height from which `left` is to the right of `right`. It depends on the two alone, not on the line's height, so
  // rounding can't swap them back again.
  double crossing(uint32_t left, uint32_t right) const {
    const double low = std::max(bottom(left), bottom(right)), high = std::min(top(left), top(right));
    const double gap_below = x_at(right, low) - x_at(left, low), gap_above = x_at(right, high) - x_at(left, high);
    if (gap_above > 0 || (gap_above == 0 && gap_below >= 0)) return INFINITY;
    return gap_below <= 0 ? low : std::lerp(low, high, gap_below / (gap_below - gap_above));
  }

  void set_partner(uint32_t left, uint32_t partner, double y) {
    Edge& edge = edges_[left];
    if (edge.partner == partner) return;
    if (edge.partner != none) add_trapezoid(left, edge.partner, edge.since, y);
    edge.partner = partner;
    edge.since = y;
  }

  void add_trapezoid(uint32_t left, uint32_t right, double low, double high) {
    constexpr size_t steps_a_piece = 64;
    steps_ += steps_a_piece;
    const auto point = [&](uint32_t edge, double y) {
      return OutlinePoint{edges_[edge].low, edges_[edge].high, static_cast<float>(share_at(edge, y))};
    };
    const double below = x_at(right, low) - x_at(left, low), above = x_at(right, high) - x_at(left, high);
    if (below > 0) corners.insert(corners.end(), {point(left, low), point(right, low), point(right, high)});
    if (above > 0) corners.insert(corners.end(), {point(left, low), point(right, high), point(left, high)});
    area += (below + above) / 2 * (high - low);
  }

  std::vector<glm::dvec2> points_;
  std::vector<Edge> edges_;
  std::vector<uint32_t> waiting_, active_;  // The next to start is the last.
  size_t steps_ = 0;
};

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
  const size_t most_steps =
      is_crossed ? std::min<size_t>(100'000'000, 1'000'000 * outline.size()) : 1000 * outline.size();
  Sweep sweep(std::move(points));
  if (!sweep.run(most_steps)) {
    if (!is_crossed) return std::nullopt;
    throw Error(ErrorCode::limit_exceeded, "this polygon of {} corners crosses itself and is too tangled to fill",
                outline.size());
  }
  if (!is_crossed && std::abs(sweep.area - covered) <= rounding * covered) return std::nullopt;
  return std::move(sweep.corners);
}

}  // namespace farframe
