#include "renderer/geometry/measure/surface.h"

#include <numeric>

#include "base/parallel.h"
#include "renderer/geometry/measure/repair.h"
#include "renderer/geometry/measure/volume.h"
#include "renderer/geometry/topology.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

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
  // Where both sides of a seam have corners of their own, one round's splits lead to the next's.
  for (int round = 0; round < 4 && split_at_t_junctions(mesh, shells->open_edges); ++round) shells = find_shells(mesh);
  if (shells->closure == Shells::Closure::doubled) {
    drop_twins(mesh);
    shells = find_shells(mesh);
  }
  return measures_of(mesh, *shells);
}

}  // namespace farframe
