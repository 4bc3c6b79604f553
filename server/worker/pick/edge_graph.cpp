#include "server/worker/pick/edge_graph.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "renderer/geometry/feature_edges.h"

namespace farframe {
namespace {

// Two vertices for each edge.
Buffer<uint32_t> ends_of_edges(const Mesh& mesh) {
  if (mesh.primitive == Primitive::lines) return all_indices(mesh);
  if (!mesh.edges.empty()) return mesh.edges;
  Buffer<uint32_t> ends;
  for (const auto& cluster : find_feature_edges(mesh, mesh.crease_angle).by_cluster) {
    for (const FeatureEdges::Edge& edge : cluster) {
      if (edge.kind != FeatureEdges::Edge::Kind::smooth) ends.insert(ends.end(), {edge.ends[0], edge.ends[1]});
    }
  }
  return ends;
}

bool comes_before(const glm::vec3& a, const glm::vec3& b) {
  return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
}

struct Circle {
  Circle(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
    const glm::dvec3 one = a - c, other = b - c, across = cross(one, other);
    centre = c + cross(dot(one, one) * other - dot(other, other) * one, across) / (2 * dot(across, across));
    axis = normalize(across);
    radius = distance(centre, c);
  }

  glm::dvec3 nearest(const glm::dvec3& point) const {
    return centre + radius * normalize(point - centre - axis * dot(point - centre, axis));
  }

  glm::dvec3 centre, axis;
  double radius;
};

}  // namespace

EdgeGraph::EdgeGraph(const Mesh& mesh)
    : rounding_(4e-7 * length(glm::dvec3(max(abs(mesh.bounds.min), abs(mesh.bounds.max))))) {
  const Buffer<uint32_t> ends = ends_of_edges(mesh);
  for (const uint32_t vertex : ends) points_.push_back(mesh.positions[vertex]);
  std::ranges::sort(points_, comes_before);
  points_.erase(std::unique(points_.begin(), points_.end()), points_.end());
  const auto point_of = [&](uint32_t vertex) {
    return static_cast<uint32_t>(std::ranges::lower_bound(points_, mesh.positions[vertex], comes_before) -
                                 points_.begin());
  };

  std::vector<Edge> both_ways;
  for (size_t i = 0; i + 1 < ends.size(); i += 2) {
    const uint32_t from = point_of(ends[i]), to = point_of(ends[i + 1]);
    if (from != to) both_ways.insert(both_ways.end(), {Edge{from, to}, Edge{to, from}});
  }
  std::ranges::sort(both_ways);
  both_ways.erase(std::unique(both_ways.begin(), both_ways.end()), both_ways.end());
  first_neighbours_.resize(points_.size() + 1);
  for (const auto& [from, to] : both_ways) {
    ++first_neighbours_[from + 1];
    neighbours_.push_back(to);
    if (from < to) edges_.push_back({from, to});
  }
  std::partial_sum(first_neighbours_.begin(), first_neighbours_.end(), first_neighbours_.begin());
}

std::span<const uint32_t> EdgeGraph::neighbours(uint32_t point) const {
  return std::span(neighbours_).first(first_neighbours_[point + 1]).subspan(first_neighbours_[point]);
}

std::optional<EdgeGraph::Edge> EdgeGraph::after(Edge edge) const {
  const std::span<const uint32_t> next = neighbours(edge[1]);
  if (next.size() != 2) return std::nullopt;
  return Edge{edge[1], next[0] == edge[0] ? next[1] : next[0]};
}

EdgeGraph::Edge EdgeGraph::end_of_run(Edge edge) const {
  constexpr int most_pieces = 64;
  const glm::dvec3 start = point(edge[0]);
  for (int piece = 0; piece < most_pieces; ++piece) {
    const std::optional<Edge> next = after(edge);
    if (!next) break;
    const glm::dvec3 so_far = point(edge[1]) - start, farther = point((*next)[1]) - start;
    const bool goes_on =
        length(cross(so_far, farther)) <= rounding_ * length(farther) && length(farther) > length(so_far) - rounding_;
    if (!goes_on) break;
    edge = *next;
  }
  return edge;
}

bool EdgeGraph::is_corner(uint32_t point) const {
  // 35 degrees, so a chamfer has corners, and a circle of twelve chords has none.
  constexpr double sharp_cosine = 0.82;
  const std::span<const uint32_t> next = neighbours(point);
  if (next.size() != 2) return true;
  const auto way = [&](uint32_t to) { return normalize(this->point(end_of_run({point, to})[1]) - this->point(point)); };
  return -dot(way(next[0]), way(next[1])) < sharp_cosine;
}

EdgeGraph::Edge EdgeGraph::straight_run(Edge edge) const {
  return {end_of_run({edge[1], edge[0]})[1], end_of_run(edge)[1]};
}

// Any three points lie on a circle, and so do the four of a symmetric trapezium. So it takes five.
std::optional<glm::dvec3> EdgeGraph::on_circle(Edge edge, const glm::dvec3& point) const {
  constexpr size_t fewest_points = 5;
  const Edge run = straight_run(edge);
  const double chord = distance(this->point(run[0]), this->point(run[1]));
  std::deque<glm::dvec3> arc{this->point(run[0]), this->point(run[1])};
  for (const bool is_forward : {true, false}) {
    Edge last = end_of_run(is_forward ? edge : Edge{edge[1], edge[0]});
    while (arc.size() < fewest_points && !is_corner(last[1])) {
      const glm::dvec3 start = this->point(last[1]);
      last = end_of_run(after(last).value());
      const glm::dvec3 end = this->point(last[1]);
      if (std::abs(distance(start, end) - chord) > 0.2 * chord) break;
      is_forward ? arc.push_back(end) : arc.push_front(end);
    }
  }
  if (arc.size() < fewest_points) return std::nullopt;
  const Circle circle(arc[0], arc[2], arc[4]);
  const auto is_on = [&](const glm::dvec3& one) {
    return distance(circle.nearest(one), one) < 1e-3 * chord + rounding_;
  };
  return is_on(arc[1]) && is_on(arc[3]) ? std::optional(circle.nearest(point)) : std::nullopt;
}

}  // namespace farframe
