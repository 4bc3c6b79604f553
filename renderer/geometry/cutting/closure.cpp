#include "renderer/geometry/cutting/closure.h"

#include <algorithm>

#include "base/parallel.h"
#include "renderer/geometry/cutting/disjoint_sets.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

// A ball may lack about half a percent of its surface.
constexpr double most_leak = 0.03;

uint64_t hash_of_edge(uint64_t a, uint64_t b) {
  uint64_t hash = std::min(a, b) << 32 | std::max(a, b);
  for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15;
  return a == b ? 0 : hash ^ hash >> 29;
}

// Shells are joined wherever their corners coincide.
std::vector<std::vector<bool>> find_closed_shells(std::span<const MeshPtr> meshes) {
  Mesh all;
  for (const MeshPtr& mesh : meshes) {
    const glm::dvec3 offset = mesh->origin - meshes[0]->origin;
    for (const glm::dvec3 position : mesh->positions) all.positions.emplace_back(position + offset);
  }
  const Buffer<uint32_t> places = number_places(all);
  const auto for_each_triangle = [&](const auto& use) {
    for (size_t i = 0, start = 0; i < meshes.size(); start += meshes[i++]->positions.size()) {
      const Mesh& mesh = *meshes[i];
      for (size_t first = 0; first < mesh.corner_count(); first += 3)
        use(i, start + mesh.vertex_at(first), start + mesh.vertex_at(first + 1), start + mesh.vertex_at(first + 2));
    }
  };
  DisjointSets sets(places.size());
  for_each_triangle([&](size_t /*mesh*/, size_t a, size_t b, size_t c) {
    sets.join(places[a], places[b]);
    sets.join(places[a], places[c]);
  });

  struct Shell {
    SurfaceMoments moments;
    uint64_t odd_edges = 0;  // Their hashes, which cancel in pairs.
  };
  std::vector<Shell> shells;
  Buffer<uint32_t> shell_of_root(places.size(), UINT32_MAX);
  const glm::dvec3 middle = meshes[0]->bounds.center();
  const auto at = [&](size_t vertex) { return glm::dvec3(all.positions[vertex]) - middle; };
  for_each_triangle([&](size_t /*mesh*/, size_t a, size_t b, size_t c) {
    uint32_t& number = shell_of_root[sets.root_of(places[a])];
    number = std::min(number, static_cast<uint32_t>(shells.size()));
    Shell& shell = number == shells.size() ? shells.emplace_back() : shells[number];
    shell.moments.add(at(a), at(b), at(c));
    shell.odd_edges ^=
        hash_of_edge(places[a], places[b]) ^ hash_of_edge(places[b], places[c]) ^ hash_of_edge(places[c], places[a]);
  });
  std::vector<bool> is_closed;
  is_closed.reserve(shells.size());
  for (const Shell& shell : shells) is_closed.push_back(shell.odd_edges == 0 || shell.moments.is_closed(most_leak));
  std::vector<std::vector<bool>> closed(meshes.size());
  for_each_triangle([&](size_t mesh, size_t a, size_t /*b*/, size_t /*c*/) {
    closed[mesh].push_back(is_closed[shell_of_root[sets.root_of(places[a])]]);
  });
  return closed;
}

}  // namespace

void SurfaceMoments::add(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  const glm::dvec3 normal = cross(b - a, c - a) * 0.5, middle = (a + b + c) * (1 / 3.0);
  bounds.add({min(a, min(b, c)), max(a, max(b, c))});
  area += length(normal);
  normals += normal;
  moments += outerProduct(middle, normal);
}

void SurfaceMoments::add(const SurfaceMoments& other) {
  bounds.add(other.bounds);
  area += other.area;
  normals += other.normals;
  moments += other.moments;
}

double SurfaceMoments::volume() const {
  return (moments[0][0] + moments[1][1] + moments[2][2] - dot(bounds.center(), normals)) / 3;
}

bool SurfaceMoments::is_closed(double tolerance) const {
  const glm::dmat3 stray = moments - outerProduct(bounds.center(), normals) - glm::dmat3(volume());
  const double leak =
      length(normals) * bounds.longest_side() / 2 + std::max({length(stray[0]), length(stray[1]), length(stray[2])});
  return leak < tolerance * std::abs(volume());
}

SurfaceMoments moments_of(const Mesh& mesh, const glm::dvec3& offset) {
  constexpr size_t run = 16384;
  std::vector<SurfaceMoments> runs(divide_up(mesh.primitive_count(), run));
  parallel_runs(mesh.primitive_count(), run, [&](size_t begin, size_t end) {
    const auto at = [&](size_t corner) { return glm::dvec3(mesh.position_at(corner)) + offset; };
    SurfaceMoments sum;
    for (size_t first = 3 * begin; first < 3 * end; first += 3) sum.add(at(first), at(first + 1), at(first + 2));
    runs[begin / run] = sum;
  });
  SurfaceMoments whole;
  for (const SurfaceMoments& some : runs) whole.add(some);
  return whole;
}

Closure::Closure(std::span<const MeshPtr> meshes) {
  SurfaceMoments whole;
  for (const MeshPtr& mesh : meshes) {
    const SurfaceMoments own =
        moments_of(*mesh, mesh->origin - meshes[0]->origin - glm::dvec3(meshes[0]->bounds.center()));
    areas.push_back(own.area);
    whole.add(own);
  }
  is_whole = whole.is_closed(most_leak);
  if (!is_whole) closed = find_closed_shells(meshes);
}

}  // namespace farframe
