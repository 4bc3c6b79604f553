#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// Calls `visit` for each list that has a value to a vertex, with that list of every mesh.
template <class Visit, class... Meshes>
void for_each_attribute(const Visit& visit, Meshes&... meshes) {
  visit(meshes.positions...);
  visit(meshes.normals...);
  visit(meshes.uvs[0]...);
  visit(meshes.uvs[1]...);
  visit(meshes.colors...);
  visit(meshes.tangents...);
  visit(meshes.beads...);
}

// The start of a mesh that has these of another's vertices.
inline Mesh pick_vertices(const Mesh& whole, std::span<const uint32_t> vertices) {
  Mesh mesh = whole.without_vertices();
  const auto pick = [&](const auto& values, auto& picked) {
    picked.resize(values.empty() ? 0 : vertices.size());
    for (size_t i = 0; i < picked.size(); ++i) picked[i] = values[vertices[i]];
  };
  for_each_attribute(pick, whole, mesh);
  return mesh;
}

// Makes meshes of some of a mesh's primitives, each with just the vertices that it uses.
class Submeshes {
 public:
  explicit Submeshes(const Mesh& whole)
      : whole_(whole), new_numbers_(whole.indices.empty() ? 0 : whole.positions.size(), unused) {}

  MeshPtr of(std::span<const uint32_t> primitives, Warnings& warnings) {
    const auto size = static_cast<size_t>(whole_.primitive);
    const bool is_indexed = !whole_.indices.empty();
    Buffer<uint32_t> vertices, indices;
    for (const size_t primitive : primitives) {
      for (size_t corner = size * primitive; corner < size * (primitive + 1); ++corner) {
        const uint32_t vertex = whole_.vertex_at(corner);
        if (!is_indexed || new_numbers_[vertex] == unused) vertices.push_back(vertex);
        if (!is_indexed) continue;
        if (new_numbers_[vertex] == unused) new_numbers_[vertex] = static_cast<uint32_t>(vertices.size() - 1);
        indices.push_back(new_numbers_[vertex]);
      }
    }
    Mesh mesh = pick_vertices(whole_, vertices);
    mesh.indices = std::move(indices);
    for (size_t i = 0; is_indexed && i < vertices.size(); ++i) new_numbers_[vertices[i]] = unused;
    return finish_mesh(std::move(mesh), warnings);
  }

 private:
  static constexpr uint32_t unused = UINT32_MAX;

  const Mesh& whole_;
  std::vector<uint32_t> new_numbers_;  // By vertex. It is kept between calls, so that a small submesh costs little.
};

}  // namespace farframe
