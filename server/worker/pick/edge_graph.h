#pragma once

#include <optional>

#include "renderer/scene/mesh.h"

namespace farframe {

// The edges of a mesh that someone may measure from, joined where their ends coincide: a CAD file's own, or else
// creases and borders, or the mesh's lines. Points are in the mesh's coordinates.
class EdgeGraph {
 public:
  using Edge = std::array<uint32_t, 2>;

  EdgeGraph() = default;
  explicit EdgeGraph(const Mesh& mesh);

  const std::vector<Edge>& edges() const { return edges_; }
  glm::dvec3 point(uint32_t index) const { return points_[index]; }

  // Whether edges meet, end or turn sharply there.
  bool is_corner(uint32_t point) const;
  // The ends of the straight run that the edge is a piece of. A section splits a facet's side where it crosses a
  // diagonal.
  Edge straight_run(Edge edge) const;
  // If the run is one of a circle's equal chords, the point of the circle that lies over this point of the run.
  std::optional<glm::dvec3> on_circle(Edge edge, const glm::dvec3& point) const;

 private:
  std::span<const uint32_t> neighbours(uint32_t point) const;
  // The edge that follows this one, unless it ends where edges meet or end.
  std::optional<Edge> after(Edge edge) const;
  // The last edge of the straight run that starts with this one.
  Edge end_of_run(Edge edge) const;

  std::vector<glm::vec3> points_;
  std::vector<Edge> edges_;
  std::vector<uint32_t> neighbours_, first_neighbours_;
  double rounding_ = 0;  // How far floats may have moved a point.
};

}  // namespace farframe
