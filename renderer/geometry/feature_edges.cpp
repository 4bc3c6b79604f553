#include "renderer/geometry/feature_edges.h"

#include <algorithm>

#include "base/parallel.h"
#include "renderer/geometry/creased_normals.h"

namespace farframe {
namespace {

using Edge = FeatureEdges::Edge;

constexpr uint32_t alone = UINT32_MAX;
// A fold of under 25 degrees is a facet of a curve, and one of over 75 is a crease however it is shaded.
constexpr double flat_cosine = 1 - 1e-9, facet_cosine = 0.906, crease_cosine = 0.26;
constexpr float smooth_cosine = 0.94f;
constexpr size_t clusters_a_task = 32;

size_t wing_of(size_t corner) {
  return next_corner(next_corner(corner));
}

// Between the triangle whose edge starts at `corner` and one on that edge with this third vertex: 1 where they lie
// flat, whichever way they are wound, and -1 where they overlap. NaN if one has no area.
double fold_cosine(const Mesh& mesh, size_t corner, const glm::vec3& other_wing) {
  const glm::dvec3 start = mesh.position_at(corner), along = glm::dvec3(mesh.position_at(next_corner(corner))) - start;
  const glm::dvec3 one = cross(along, glm::dvec3(mesh.position_at(wing_of(corner))) - start),
                   other = cross(glm::dvec3(other_wing) - start, along);
  return dot(one, other) / std::sqrt(dot(one, one) * dot(other, other));
}

// For the first corner of each edge, the corner that starts it in the triangle on its other side. Files hold faces
// twice or overlapping, so of several it is one that turns away, or else one that carries on.
std::vector<uint32_t> find_partners(const Mesh& mesh, std::span<const uint32_t> matches) {
  std::vector<uint32_t> partners(matches.size(), alone);
  for (uint32_t corner = 0; corner < matches.size(); ++corner) {
    const uint32_t first = matches[corner];
    if (first == corner) continue;
    const auto worth = [&](uint32_t other) {
      const double cosine = fold_cosine(mesh, first, mesh.position_at(wing_of(other)));
      return std::abs(cosine) < facet_cosine ? 2 : cosine > 0 ? 1 : 0;
    };
    uint32_t& partner = partners[first];
    if (partner == alone || worth(corner) > worth(partner)) partner = corner;
  }
  return partners;
}

// CAD exporters mesh each face by itself, which leaves cracks and T-junctions. So a border takes as its partner any
// other border that runs along its middle. They are searched as a tree of boxes, whose leaves are halves of the list.
class BorderTree {
 public:
  BorderTree(const Mesh& mesh, std::vector<uint32_t> borders)
      : mesh_(mesh),
        borders_(std::move(borders)),
        boxes_(2 * std::bit_ceil(borders_.size())),
        reach_(2e-4f * mesh.bounds.longest_side()) {
    if (!borders_.empty()) build(1, borders_);
  }

  uint32_t partner_of(uint32_t border) const {
    int visits_left = 500;
    return search(1, borders_, border, visits_left);
  }

 private:
  glm::vec3 start(uint32_t border) const { return mesh_.position_at(border); }
  glm::vec3 along(uint32_t border) const { return mesh_.position_at(next_corner(border)) - start(border); }
  glm::vec3 middle(uint32_t border) const { return start(border) + 0.5f * along(border); }

  void build(size_t node, std::span<uint32_t> some) {
    Box<float>& box = boxes_[node];
    for (const uint32_t border : some) {
      box.add(start(border));
      box.add(start(border) + along(border));
    }
    if (some.size() == 1) return;
    const int axis = box.size().x == box.longest_side() ? 0 : box.size().y == box.longest_side() ? 1 : 2;
    std::ranges::nth_element(some, some.begin() + std::ssize(some) / 2, {},
                             [&](uint32_t border) { return middle(border)[axis]; });
    build(2 * node, some.first(some.size() / 2));
    build(2 * node + 1, some.subspan(some.size() / 2));
  }

  uint32_t search(size_t node, std::span<const uint32_t> some, uint32_t border, int& visits_left) const {
    const glm::vec3 point = middle(border);
    if (--visits_left < 0 || distance(clamp(point, boxes_[node].min, boxes_[node].max), point) > reach_) return alone;
    if (some.size() > 1) {
      const uint32_t found = search(2 * node, some.first(some.size() / 2), border, visits_left);
      return found != alone ? found : search(2 * node + 1, some.subspan(some.size() / 2), border, visits_left);
    }
    const uint32_t other = some[0];
    const glm::vec3 way = normalize(along(other));
    const bool runs_along =
        length(cross(point - start(other), way)) < reach_ && std::abs(dot(way, normalize(along(border)))) > 0.99f;
    return runs_along && fold_cosine(mesh_, border, mesh_.position_at(wing_of(other))) > 0 ? other : alone;
  }

  const Mesh& mesh_;
  std::vector<uint32_t> borders_;  // The corners that start them.
  std::vector<Box<float>> boxes_;  // A node's halves are at twice its place, and the next.
  float reach_;
};

BorderTree borders_of(const Mesh& mesh, std::span<const uint32_t> matches, std::span<const uint32_t> partners) {
  std::vector<uint32_t> borders;
  for (uint32_t corner = 0; corner < matches.size(); ++corner) {
    if (matches[corner] == corner && partners[corner] == alone) borders.push_back(corner);
  }
  return {mesh, std::move(borders)};
}

class ShadingNormals {
 public:
  ShadingNormals(const Mesh& mesh, std::optional<float> crease_angle) : mesh_(mesh) {
    if (crease_angle || (mesh.normals.empty() && mesh.smooth_by_angle)) made_ = creased_normals(mesh, crease_angle);
  }

  // Whether they agree at either end of an edge that two corners start.
  bool are_smooth_across(size_t corner, size_t partner) const {
    if (made_.empty() && mesh_.normals.empty()) return false;
    const bool runs_back = dot(mesh_.position_at(next_corner(corner)) - mesh_.position_at(corner),
                               mesh_.position_at(next_corner(partner)) - mesh_.position_at(partner)) < 0;
    const auto agree = [&](size_t a, size_t b) {
      return std::abs(dot(normalize(at(a)), normalize(at(b)))) > smooth_cosine;
    };
    return agree(corner, runs_back ? next_corner(partner) : partner) &&
           agree(next_corner(corner), runs_back ? partner : next_corner(partner));
  }

 private:
  glm::vec3 at(size_t corner) const { return made_.empty() ? mesh_.normals[mesh_.vertex_at(corner)] : made_[corner]; }

  const Mesh& mesh_;
  Buffer<glm::vec3> made_;
};

// Both wings then lie on one side of the plane through the eye and the edge.
bool is_on_outline(const Mesh& mesh, const Edge& edge, const glm::vec4& eye, float scale) {
  const glm::vec3 start = mesh.positions[edge.ends[0]];
  const auto to = [&](uint32_t vertex) { return (mesh.positions[vertex] - start) * scale; };
  const glm::vec3 across = cross(to(edge.ends[1]), glm::vec3(eye) - start * eye.w);
  // An edge where one face is exactly edge on counts too.
  const float one = dot(across, to(edge.wings[0])), other = dot(across, to(edge.wings[1]));
  return (one >= 0 && other >= 0) || (one <= 0 && other <= 0);
}

// Tells the corners that start one of the edges which the mesh itself lists.
class OwnEdges {
 public:
  explicit OwnEdges(const Mesh& mesh) : mesh_(mesh), is_end_(mesh.edges.empty() ? 0 : mesh.positions.size()) {
    for (size_t i = 0; i + 1 < mesh.edges.size(); i += 2) {
      pairs_.emplace_back(std::minmax(mesh.edges[i], mesh.edges[i + 1]));
      is_end_[mesh.edges[i]] = is_end_[mesh.edges[i + 1]] = true;
    }
    std::ranges::sort(pairs_);
  }

  bool starts_at(size_t corner) const {
    if (pairs_.empty()) return false;
    const uint32_t from = mesh_.vertex_at(corner), to = mesh_.vertex_at(next_corner(corner));
    return is_end_[from] && is_end_[to] && std::ranges::binary_search(pairs_, Pair(std::minmax(from, to)));
  }

 private:
  using Pair = std::pair<uint32_t, uint32_t>;

  const Mesh& mesh_;
  std::vector<bool> is_end_;
  std::vector<Pair> pairs_;
};

}  // namespace

FeatureEdges find_feature_edges(const Mesh& mesh, std::optional<float> crease_angle) {
  const Buffer<uint32_t> matches = match_edges(mesh);
  const std::vector<uint32_t> partners = find_partners(mesh, matches);
  const bool has_own = !mesh.edges.empty();
  const OwnEdges own(mesh);
  const BorderTree borders = has_own ? BorderTree(mesh, {}) : borders_of(mesh, matches, partners);
  const ShadingNormals normals(mesh, has_own ? std::nullopt : crease_angle);
  FeatureEdges features{std::vector<Buffer<Edge>>(mesh.clusters.size())};
  parallel_runs(matches.size(), clusters_a_task * Mesh::cluster_corners, [&](size_t begin, size_t end) {
    for (size_t corner = begin; corner < end; ++corner) {
      Buffer<Edge>& found = features.by_cluster[corner / Mesh::cluster_corners];
      if (own.starts_at(corner)) {
        found.push_back({{mesh.vertex_at(corner), mesh.vertex_at(next_corner(corner))}, {}, Edge::Kind::crease});
        continue;
      }
      if (matches[corner] != corner || (has_own && partners[corner] == alone)) continue;
      const uint32_t partner =
          partners[corner] != alone ? partners[corner] : borders.partner_of(static_cast<uint32_t>(corner));
      Edge edge{{mesh.vertex_at(corner), mesh.vertex_at(next_corner(corner))},
                {},
                partner == alone ? Edge::Kind::border : Edge::Kind::crease};
      if (mesh.positions[edge.ends[0]] == mesh.positions[edge.ends[1]]) continue;
      if (partner != alone) {
        edge.wings[0] = mesh.vertex_at(wing_of(corner));
        edge.wings[1] = mesh.vertex_at(wing_of(partner));
        const double cosine = fold_cosine(mesh, corner, mesh.positions[edge.wings[1]]);
        if (!(cosine < flat_cosine)) continue;
        if (has_own || cosine > facet_cosine || (cosine > crease_cosine && normals.are_smooth_across(corner, partner)))
          edge.kind = Edge::Kind::smooth;
      }
      found.push_back(edge);
    }
  });
  return features;
}

Edges edges_to_draw(const Mesh& mesh, const FeatureEdges& features, const glm::vec4& eye, bool with_borders) {
  const float scale = 1 / mesh.bounds.longest_side();
  std::vector<Edges> parts(divide_up(features.by_cluster.size(), clusters_a_task));
  parallel_runs(features.by_cluster.size(), clusters_a_task, [&](size_t begin, size_t end) {
    Edges& part = parts[begin / clusters_a_task];
    for (const Buffer<Edge>& cluster : std::span(features.by_cluster).subspan(begin, end - begin)) {
      for (const Edge& edge : cluster) {
        const bool is_drawn = edge.kind == Edge::Kind::smooth ? is_on_outline(mesh, edge, eye, scale)
                                                              : edge.kind == Edge::Kind::crease || with_borders;
        if (is_drawn) part.indices.insert(part.indices.end(), std::begin(edge.ends), std::end(edge.ends));
      }
      part.cluster_ends.push_back(static_cast<uint32_t>(part.indices.size() / 2));
    }
  });
  Edges edges;
  for (const Edges& part : parts) {
    for (const uint32_t end : part.cluster_ends)
      edges.cluster_ends.push_back(static_cast<uint32_t>(edges.indices.size() / 2) + end);
    edges.indices.insert(edges.indices.end(), part.indices.begin(), part.indices.end());
  }
  return edges;
}

}  // namespace farframe
