#include "renderer/geometry/topology.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "base/parallel.h"

namespace farframe {
namespace {

Buffer<uint32_t> separate(const Mesh& mesh, Topology topology) {
  const Buffer<uint32_t>& run = mesh.indices;
  Buffer<uint32_t> list;
  if (mesh.primitive == Primitive::lines) {
    list.reserve(2 * run.size());
    list.resize(run.empty() ? 0 : 2 * (run.size() - 1));
    for (size_t i = 0; i < list.size(); ++i) list[i] = run[(i + 1) / 2];
    if (topology == Topology::line_loop && run.size() > 2) list.insert(list.end(), {run.back(), run.front()});
  } else {
    for (size_t i = 2; i < run.size(); ++i) {
      if (topology == Topology::triangle_fan) {
        list.insert(list.end(), {run[0], run[i - 1], run[i]});
      } else {
        list.insert(list.end(), {run[i - 2 + i % 2], run[i - 1 - i % 2], run[i]});
      }
    }
  }
  return list;
}

uint32_t hash_of(const glm::vec3& position) {
  uint64_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // Adding 0 makes -0 into 0.
    hash = (hash ^ std::bit_cast<uint32_t>(position[axis] + 0.f)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return static_cast<uint32_t>(hash);
}

}  // namespace

Buffer<uint32_t> all_indices(const Mesh& mesh) {
  if (!mesh.indices.empty()) return mesh.indices;
  Buffer<uint32_t> indices(mesh.positions.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void apply_topology(Mesh& mesh, Topology topology) {
  using enum Topology;
  const bool is_line = topology == lines || topology == line_strip || topology == line_loop;
  mesh.primitive = topology == points ? Primitive::points : is_line ? Primitive::lines : Primitive::triangles;
  if (topology == points || topology == lines || topology == triangles) return;
  if (mesh.indices.empty()) mesh.indices = all_indices(mesh);
  mesh.indices = separate(mesh, topology);
  // No indices would mean every vertex.
  if (mesh.indices.empty()) mesh = {.primitive = mesh.primitive};
}

void reverse_winding(Mesh& mesh) {
  if (mesh.primitive != Primitive::triangles) return;
  if (mesh.indices.empty()) mesh.indices = all_indices(mesh);
  for (size_t i = 2; i < mesh.indices.size(); i += 3) std::swap(mesh.indices[i - 1], mesh.indices[i]);
}

Buffer<uint32_t> match_edges(const Mesh& mesh) {
  constexpr uint32_t none = UINT32_MAX;
  // An open hash table with one corner for each edge, and room for every corner to be one. Threads race to fill it.
  const size_t corners = mesh.corner_count(), size = corners + corners / 4 + 1;
  Buffer<uint32_t> table(size), matches(corners);
  parallel_runs(size, 1 << 18, [&](size_t begin, size_t end) { std::fill(&table[begin], table.data() + end, none); });
  const auto match_cluster = [&](size_t first, size_t count) {
    std::array<uint32_t, Mesh::cluster_corners> hashes, slots;
    for (size_t i = 0; i < count; ++i) hashes[i] = hash_of(mesh.position_at(first + i));
    for (size_t i = 0; i < count; ++i) {
      slots[i] = (hashes[i] + hashes[next_corner(i)]) * size >> 32;
      __builtin_prefetch(&table[slots[i]]);
    }
    for (size_t i = 0; i < count; ++i) {
      const glm::vec3 &from = mesh.position_at(first + i), &to = mesh.position_at(first + next_corner(i));
      uint32_t& match = matches[first + i];
      for (size_t slot = slots[i];; slot = slot + 1 == size ? 0 : slot + 1) {
        const std::atomic_ref entry(table[slot]);
        match = entry.load(std::memory_order_relaxed);
        if (match == none && entry.compare_exchange_strong(match, first + i, std::memory_order_relaxed)) {
          match = static_cast<uint32_t>(first + i);
          break;
        }
        const glm::vec3 &a = mesh.position_at(match), &b = mesh.position_at(next_corner(match));
        if ((a == to && b == from) || (a == from && b == to)) break;
      }
    }
  };
  parallel_runs(corners, 128 * Mesh::cluster_corners, [&](size_t begin, size_t end) {
    for (size_t first = begin; first < end; first += Mesh::cluster_corners)
      match_cluster(first, std::min(Mesh::cluster_corners, end - first));
  });
  // The corner that won an edge's race may not be its first. The first leaves its number with the winner.
  for (uint32_t corner = 0; corner < corners; ++corner) {
    uint32_t& first = matches[matches[corner]];
    matches[corner] = first = std::min(first, corner);
  }
  return matches;
}

Edges distinct_edges(const Mesh& mesh) {
  const Buffer<uint32_t> matches = match_edges(mesh);
  Edges edges;
  edges.indices.reserve(matches.size());
  for (size_t corner = 0; corner < matches.size(); ++corner) {
    if (matches[corner] == corner) {
      edges.indices.push_back(mesh.vertex_at(corner));
      edges.indices.push_back(mesh.vertex_at(next_corner(corner)));
    }
    if ((corner + 1) % Mesh::cluster_corners == 0 || corner + 1 == matches.size())
      edges.cluster_ends.push_back(static_cast<uint32_t>(edges.indices.size() / 2));
  }
  return edges;
}

}  // namespace farframe
