#include "renderer/geometry/measure/repair.h"

#include <algorithm>
#include <map>

#include "renderer/geometry/topology.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

bool is_degenerate(const Mesh& mesh, size_t first) {
  const glm::vec3 &a = mesh.position_at(first), &b = mesh.position_at(first + 1), &c = mesh.position_at(first + 2);
  return a == b || b == c || c == a;
}

template <class Keeps>
void keep_triangles(Mesh& mesh, const Keeps& keeps) {
  Buffer<uint32_t> kept;
  for (size_t first = 0; first < mesh.corner_count(); first += 3) {
    if (keeps(first))
      kept.insert(kept.end(), {mesh.vertex_at(first), mesh.vertex_at(first + 1), mesh.vertex_at(first + 2)});
  }
  // No indices would mean every vertex.
  if (kept.empty()) mesh.positions.clear();
  mesh.indices = std::move(kept);
}

float rounding_of(const Mesh& mesh) {
  return std::max(1e-6f * mesh.bounds.longest_side(), 2e-7f * length(max(abs(mesh.bounds.min), abs(mesh.bounds.max))));
}

// The open edges, as paths to follow from one vertex to the next.
class Borders {
 public:
  Borders(const Mesh& mesh, std::span<const uint32_t> open_edges)
      : mesh_(mesh), places_(number_places(mesh)), reach_(2 * rounding_of(mesh)) {
    for (const uint32_t corner : open_edges) {
      const uint32_t from = mesh.vertex_at(corner), to = mesh.vertex_at(next_corner(corner));
      links_.insert(links_.end(), {{places_[from], to}, {places_[to], from}});
    }
    std::ranges::sort(links_);
  }

  // Those that open edges lead through on the straight way between two vertices, in order.
  std::vector<uint32_t> vertices_between(uint32_t from, uint32_t to) const {
    std::vector<uint32_t> between = follow(from, to);
    const std::vector<uint32_t> back = follow(to, between.empty() ? from : between.back());
    between.insert(between.end(), back.rbegin(), back.rend());
    return between;
  }

 private:
  struct Link {
    uint32_t place, other_end;

    auto operator<=>(const Link&) const = default;
  };

  std::vector<uint32_t> follow(uint32_t from, uint32_t to) const {
    // These keep the work in step with the number of edges, where very many meet or lie along one line.
    constexpr size_t most_links = 16, longest_path = 1024;
    const glm::dvec3 start = mesh_.positions[from], way = glm::dvec3(mesh_.positions[to]) - start;
    const double span = length(way);
    std::vector<uint32_t> path;
    for (double reached = 0; path.size() < longest_path;) {
      const auto links = std::ranges::equal_range(links_, places_[path.empty() ? from : path.back()], {}, &Link::place);
      double nearest = span - reach_;
      std::optional<uint32_t> next;
      for (const Link& link : std::span(links).first(std::min(links.size(), most_links))) {
        const glm::dvec3 offset = glm::dvec3(mesh_.positions[link.other_end]) - start;
        const double along = dot(offset, way) / span;
        if (along > reached && along < nearest && length(cross(offset, way)) <= reach_ * span)
          std::tie(nearest, next) = std::pair(along, link.other_end);
      }
      if (!next) break;
      path.push_back(*next);
      reached = nearest;
    }
    return path;
  }

  const Mesh& mesh_;
  Buffer<uint32_t> places_;
  double reach_;
  std::vector<Link> links_;
};

}  // namespace

bool has_degenerate(const Mesh& mesh) {
  for (size_t first = 0; first < mesh.corner_count(); first += 3) {
    if (is_degenerate(mesh, first)) return true;
  }
  return false;
}

void drop_degenerate(Mesh& mesh) {
  keep_triangles(mesh, [&](size_t first) { return !is_degenerate(mesh, first); });
}

bool close_cracks(Mesh& mesh, std::span<const uint32_t> open_edges) {
  using Cell = std::array<int, 3>;
  const float reach = rounding_of(mesh);
  const Buffer<uint32_t> places = number_places(mesh);
  std::vector<std::optional<glm::vec3>> moved(places.size());
  std::map<Cell, glm::vec3> anchors;
  bool any_moved = false;
  for (size_t end = 0; end < 2 * open_edges.size() && std::isnormal(reach); ++end) {
    const uint32_t vertex = mesh.vertex_at(end % 2 == 0 ? open_edges[end / 2] : next_corner(open_edges[end / 2]));
    std::optional<glm::vec3>& target = moved[places[vertex]];
    if (target) continue;
    // Cells are twice the reach across, so all that is near lies in the eight around the nearest corner of one.
    const glm::vec3 position = mesh.positions[vertex], scaled = (position - mesh.bounds.min) / (2 * reach);
    const glm::ivec3 low(floor(scaled - 0.5f)), own(floor(scaled));
    for (int i = 0; i < 8 && !target; ++i) {
      const auto anchor = anchors.find({low.x + (i & 1), low.y + (i >> 1 & 1), low.z + (i >> 2)});
      if (anchor != anchors.end() && distance(anchor->second, position) <= reach) target = anchor->second;
    }
    any_moved |= target.has_value();
    if (!target) target = position, anchors.emplace(Cell{own.x, own.y, own.z}, position);
  }
  if (!any_moved) return false;
  for (size_t i = 0; i < places.size(); ++i) mesh.positions[i] = moved[places[i]].value_or(mesh.positions[i]);
  drop_degenerate(mesh);
  return true;
}

bool split_at_t_junctions(Mesh& mesh, std::span<const uint32_t> open_edges) {
  if (open_edges.empty()) return false;
  const Borders borders(mesh, open_edges);
  std::map<size_t, std::vector<uint32_t>> junctions;
  size_t count = 0;
  for (const uint32_t corner : open_edges) {
    std::vector<uint32_t> between =
        borders.vertices_between(mesh.vertex_at(corner), mesh.vertex_at(next_corner(corner)));
    // A seam has no more junctions than edges. Many edges that overlap along one line are no seam.
    if ((count += between.size()) > 2 * open_edges.size()) return false;
    if (!between.empty()) junctions[corner] = std::move(between);
  }
  if (junctions.empty()) return false;
  // Each triangle that has any becomes a fan about its middle.
  Buffer<uint32_t> fans;
  std::vector<bool> is_split(mesh.primitive_count());
  for (const auto& [corner, ignored] : junctions) {
    if (is_split[corner / 3]) continue;
    is_split[corner / 3] = true;
    std::vector<uint32_t> rim;
    glm::vec3 middle(0);
    for (size_t own = corner / 3 * 3; own < corner / 3 * 3 + 3; ++own) {
      middle += mesh.position_at(own) / 3.f;
      rim.push_back(mesh.vertex_at(own));
      if (const auto on = junctions.find(own); on != junctions.end())
        rim.insert(rim.end(), on->second.begin(), on->second.end());
    }
    for (size_t i = 0; i < rim.size(); ++i)
      fans.insert(fans.end(), {rim[i], rim[(i + 1) % rim.size()], static_cast<uint32_t>(mesh.positions.size())});
    mesh.positions.push_back(middle);
  }
  mesh.indices.insert(mesh.indices.end(), fans.begin(), fans.end());
  is_split.resize(mesh.primitive_count());
  keep_triangles(mesh, [&](size_t first) { return !is_split[first / 3] && !is_degenerate(mesh, first); });
  return true;
}

void drop_twins(Mesh& mesh) {
  const Buffer<uint32_t> places = number_places(mesh);
  std::vector<std::array<uint32_t, 4>> keys;
  for (uint32_t first = 0; first < mesh.corner_count(); first += 3) {
    const auto place = [&](size_t i) { return places[mesh.vertex_at(first + i)]; };
    keys.push_back({place(0), place(1), place(2), first / 3});
    std::sort(keys.back().begin(), keys.back().begin() + 3);
  }
  std::ranges::sort(keys);
  std::vector<bool> is_twin(keys.size());
  for (size_t i = 1; i < keys.size(); ++i)
    is_twin[keys[i][3]] = std::equal(keys[i].begin(), keys[i].begin() + 3, keys[i - 1].begin());
  keep_triangles(mesh, [&](size_t first) { return !is_twin[first / 3]; });
}

}  // namespace farframe
