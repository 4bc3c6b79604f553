#include "renderer/geometry/topology.h"

#include <algorithm>
#include <numeric>

namespace farframe {
namespace {

Buffer<uint32_t> separate(const Mesh& mesh, Topology topology) {
  const Buffer<uint32_t>& run = mesh.indices;
  Buffer<uint32_t> list;
  if (mesh.primitive == Primitive::lines) {
    for (size_t i = 1; i < run.size(); ++i) list.insert(list.end(), {run[i - 1], run[i]});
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

Buffer<uint32_t> edge_indices(const Mesh& mesh) {
  Buffer<uint64_t> edges(mesh.corner_count());
  for (size_t corner = 0; corner < edges.size(); ++corner) {
    const uint64_t from = mesh.vertex_at(corner), to = mesh.vertex_at(corner % 3 == 2 ? corner - 2 : corner + 1);
    edges[corner] = std::min(from, to) << 32 | std::max(from, to);
  }
  if (!mesh.indices.empty()) {
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  }
  Buffer<uint32_t> indices(edges.size() * 2);
  for (size_t i = 0; i < edges.size(); ++i) {
    indices[2 * i] = static_cast<uint32_t>(edges[i] >> 32);
    indices[2 * i + 1] = static_cast<uint32_t>(edges[i]);
  }
  return indices;
}

}  // namespace farframe
