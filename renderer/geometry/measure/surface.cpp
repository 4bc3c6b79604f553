#include "renderer/geometry/measure/surface.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/parallel.h"
#include "renderer/geometry/measure/volume.h"
#include "renderer/geometry/topology.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

bool is_degenerate(const Mesh& mesh, size_t first) {
  const glm::vec3 &a = mesh.position_at(first), &b = mesh.position_at(first + 1), &c = mesh.position_at(first + 2);
  return a == b || b == c || c == a;
}

bool has_degenerate(const Mesh& mesh) {
  for (size_t first = 0; first < mesh.corner_count(); first += 3) {
    if (is_degenerate(mesh, first)) return true;
  }
  return false;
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

void drop_degenerate(Mesh& mesh) {
  keep_triangles(mesh, [&](size_t first) { return !is_degenerate(mesh, first); });
}

// Only their shape, about the first one's place.
Mesh joined(std::span<const PlacedMesh> meshes) {
  Mesh whole;
  const glm::dvec3 origin = meshes[0].transform[3];
  for (const auto& [mesh, transform] : meshes) {
    Mesh more{.positions = mesh->positions, .indices = all_indices(*mesh)};
    for (glm::vec3& position : more.positions) position = transform_point(transform, position) - origin;
    for (const uint32_t index : more.indices) whole.bounds.add(more.positions[index]);
    if (determinant(transform) < 0) reverse_winding(more);
    append(whole, more);
  }
  drop_degenerate(whole);
  return whole;
}

// Programs round one corner differently for each face that has it. This joins the ends of open edges that lie within a
// few such roundings of each other, and returns false if there were none.
bool close_cracks(Mesh& mesh, std::span<const uint32_t> open_edges) {
  using Cell = std::array<int, 3>;
  const glm::vec3 farthest = max(abs(mesh.bounds.min), abs(mesh.bounds.max));
  const float reach = std::max(1e-6f * mesh.bounds.longest_side(), 2e-7f * length(farthest));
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

// Keeps the first of the triangles that have the same corners.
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

StatedMeasures measures_of(const Mesh& mesh, const Shells& shells) {
  StatedMeasures measures{shells.count};
  if (shells.count == 0) {
    measures.no_volume_reason = "its triangles have no area";
  } else if (shells.closure == Shells::Closure::open) {
    measures.no_volume_reason = fmt::format("it has {} open edges", shells.open_edges.size());
  } else if (shells.closure == Shells::Closure::one_sided) {
    measures.no_volume_reason = "its faces disagree about which side is inside";
  } else {
    measures.watertight = true;
    measures.volume = enclosed_volume(mesh, shells);
  }
  return measures;
}

}  // namespace

double area_of(const Mesh& mesh, const glm::dmat3& transform) {
  constexpr size_t run = 3 << 14;
  std::vector<double> sums(divide_up(mesh.corner_count(), run));
  parallel_runs(mesh.corner_count(), run, [&](size_t begin, size_t end) {
    double sum = 0;
    for (size_t first = begin; first < end; first += 3) {
      const glm::dvec3 a = mesh.position_at(first), b = mesh.position_at(first + 1), c = mesh.position_at(first + 2);
      sum += length(cross(transform * (b - a), transform * (c - a)));
    }
    sums[begin / run] = sum / 2;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

StatedMeasures measure_surface(std::span<const PlacedMesh> meshes) {
  // Most are one sound mesh, which needs no copy.
  const Mesh& first = *meshes[0].mesh;
  std::optional<Shells> shells;
  if (meshes.size() == 1 && glm::dmat3(meshes[0].transform) == glm::dmat3(1) && !has_degenerate(first)) {
    shells = find_shells(first);
    if (shells->closure == Shells::Closure::closed) return measures_of(first, *shells);
  }
  Mesh mesh = joined(meshes);
  if (!shells) shells = find_shells(mesh);
  if (shells->closure == Shells::Closure::open && close_cracks(mesh, shells->open_edges)) shells = find_shells(mesh);
  if (shells->closure == Shells::Closure::doubled) {
    drop_twins(mesh);
    shells = find_shells(mesh);
  }
  return measures_of(mesh, *shells);
}

}  // namespace farframe
