#include "server/worker/pick/cut_edges.h"

#include <algorithm>

namespace farframe {
namespace {

using Segment = std::array<glm::dvec3, 2>;

// A section in a mesh's coordinates.
struct Plane {
  Plane(const Section& section, const glm::dmat4& to_world)
      : normal(section.normal * glm::dmat3(to_world)),
        offset(dot(section.normal, glm::dvec3(to_world[3]) - section.point)) {}

  // Positive where it cuts away.
  double height(const glm::dvec3& point) const { return dot(normal, point) + offset; }
  bool cuts_away(const glm::dvec3& point) const { return height(point) > 0; }
  bool reaches(const Box<float>& box) const { return Box<double>{box.min, box.max}.reach(normal) + offset > 0; }
  bool spares(const Box<float>& box) const { return offset - Box<double>{box.min, box.max}.reach(-normal) <= 0; }

  // It is the same to the last bit either way round, so the triangles on both sides of an edge agree on it.
  std::optional<glm::dvec3> crossing(Segment segment) const {
    if (cuts_away(segment[0]) == cuts_away(segment[1])) return std::nullopt;
    if (cuts_away(segment[0])) std::swap(segment[0], segment[1]);
    return mix(segment[0], segment[1], height(segment[0]) / (height(segment[0]) - height(segment[1])));
  }

  glm::dvec3 normal;
  double offset;
};

std::vector<Segment> outline_of(const Mesh& mesh, const Plane& plane) {
  std::vector<Segment> outline;
  for (size_t cluster = 0; cluster < mesh.clusters.size(); ++cluster) {
    if (!plane.reaches(mesh.clusters[cluster]) || !plane.spares(mesh.clusters[cluster])) continue;
    const size_t end = std::min(mesh.corner_count(), (cluster + 1) * Mesh::cluster_corners);
    for (size_t first = cluster * Mesh::cluster_corners; first < end; first += 3) {
      Segment across;
      size_t found = 0;
      for (size_t side = 0; side < 3; ++side) {
        const Segment edge{mesh.position_at(first + side), mesh.position_at(first + (side + 1) % 3)};
        if (const auto point = plane.crossing(edge)) across.at(found++) = *point;
      }
      if (found == 2) outline.push_back(across);
    }
  }
  return outline;
}

// Where two caps meet. The line that their planes share enters and leaves the solid where it crosses either's outline.
std::vector<Segment> fold_between(std::span<const Segment> outline, const Plane& own, const Plane& other) {
  std::vector<glm::dvec3> crossings;
  for (const Segment& segment : outline) {
    if (const auto point = other.crossing(segment)) crossings.push_back(*point);
  }
  const glm::dvec3 along = cross(own.normal, other.normal);
  std::ranges::sort(crossings, {}, [&](const glm::dvec3& point) { return dot(point, along); });
  std::vector<Segment> folds;
  for (size_t i = 0; i < crossings.size() && crossings.size() % 2 == 0; i += 2)
    folds.push_back({crossings[i], crossings[i + 1]});
  return folds;
}

}  // namespace

std::optional<EdgeGraph> cut_edges(const Instance& instance, const EdgeGraph& whole,
                                   std::span<const Section> sections) {
  const Mesh& mesh = *instance.part->mesh;
  std::vector<Plane> planes;
  for (const Section& section : sections) {
    if (const Plane plane(section, instance.transform); plane.reaches(mesh.bounds)) planes.push_back(plane);
  }
  if (planes.empty()) return std::nullopt;

  Mesh lines{.primitive = Primitive::lines, .bounds = mesh.bounds};
  // A plane is not asked about what lies in it.
  const auto add = [&](Segment segment, const Plane* own = nullptr, const Plane* also_own = nullptr) {
    for (const Plane& plane : planes) {
      if (&plane == own || &plane == also_own) continue;
      if (plane.cuts_away(segment[0]) && plane.cuts_away(segment[1])) return;
      if (const auto point = plane.crossing(segment)) segment.at(plane.cuts_away(segment[0]) ? 0 : 1) = *point;
    }
    for (const glm::dvec3& end : segment) lines.positions.push_back(end);
  };
  for (const auto& [from, to] : whole.edges()) add({whole.point(from), whole.point(to)});
  for (size_t i = 0; i < planes.size() && mesh.primitive == Primitive::triangles; ++i) {
    const std::vector<Segment> outline = outline_of(mesh, planes[i]);
    for (const Segment& segment : outline) add(segment, &planes[i]);
    for (size_t j = 0; j < i; ++j) {
      for (const Segment& fold : fold_between(outline, planes[i], planes[j])) add(fold, &planes[i], &planes[j]);
    }
  }
  return EdgeGraph(lines);
}

}  // namespace farframe
