#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// Makes meshes of some of a mesh's primitives, each with just the vertices that it uses.
class Submeshes {
 public:
  explicit Submeshes(const Mesh& whole)
      : whole_(whole), new_numbers_(whole.indices.empty() ? 0 : whole.positions.size(), unused) {}

  MeshPtr of(std::span<const uint32_t> primitives, Warnings& warnings) {
    const auto size = static_cast<size_t>(whole_.primitive);
    const bool is_indexed = !whole_.indices.empty();
    Mesh mesh = whole_.without_vertices();
    Buffer<uint32_t> vertices;
    for (const size_t primitive : primitives) {
      for (size_t corner = size * primitive; corner < size * (primitive + 1); ++corner) {
        const uint32_t vertex = whole_.vertex_at(corner);
        if (!is_indexed || new_numbers_[vertex] == unused) vertices.push_back(vertex);
        if (!is_indexed) continue;
        if (new_numbers_[vertex] == unused) new_numbers_[vertex] = static_cast<uint32_t>(vertices.size() - 1);
        mesh.indices.push_back(new_numbers_[vertex]);
      }
    }
    const auto pick = [&](const auto& values, auto& picked) {
      picked.resize(values.empty() ? 0 : vertices.size());
      for (size_t i = 0; i < picked.size(); ++i) picked[i] = values[vertices[i]];
    };
    pick(whole_.positions, mesh.positions);
    pick(whole_.normals, mesh.normals);
    pick(whole_.uvs[0], mesh.uvs[0]);
    pick(whole_.uvs[1], mesh.uvs[1]);
    pick(whole_.colors, mesh.colors);
    pick(whole_.tangents, mesh.tangents);
    for (size_t i = 0; is_indexed && i < vertices.size(); ++i) new_numbers_[vertices[i]] = unused;
    return finish_mesh(std::move(mesh), warnings);
  }

 private:
  static constexpr uint32_t unused = UINT32_MAX;

  const Mesh& whole_;
  std::vector<uint32_t> new_numbers_;  // By vertex. It is kept between calls, so that a small submesh costs little.
};

}  // namespace farframe
