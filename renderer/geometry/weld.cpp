#include "renderer/geometry/weld.h"

#include <meshoptimizer.h>

#include "renderer/geometry/submeshes.h"
#include "renderer/geometry/topology.h"

namespace farframe {
namespace {

// Equal values get equal numbers, in order of first use.
Buffer<uint32_t> number_values(const Buffer<glm::vec3>& values) {
  Buffer<uint32_t> numbers(values.size());
  meshopt_generateVertexRemap(numbers.data(), nullptr, values.size(), values.data(), values.size(), sizeof(glm::vec3));
  return numbers;
}

}  // namespace

Mesh weld(const Mesh& mesh) {
  std::vector<meshopt_Stream> streams;
  for_each_attribute(
      [&](const auto& values) {
        if (!values.empty()) streams.push_back({values.data(), sizeof values[0], sizeof values[0]});
      },
      mesh);
  Buffer<uint32_t> numbers(mesh.positions.size());
  Buffer<uint32_t> distinct(
      meshopt_generateVertexRemapMulti(numbers.data(), mesh.indices.empty() ? nullptr : mesh.indices.data(),
                                       mesh.corner_count(), numbers.size(), streams.data(), streams.size()));
  Buffer<uint32_t> indices(mesh.corner_count());
  for (size_t corner = 0; corner < indices.size(); ++corner) {
    indices[corner] = numbers[mesh.vertex_at(corner)];
    distinct[indices[corner]] = mesh.vertex_at(corner);
  }
  Mesh welded = pick_vertices(mesh, distinct);
  welded.indices = std::move(indices);
  return welded;
}

Buffer<uint32_t> number_places(const Mesh& mesh) {
  Buffer<glm::vec3> places = mesh.positions;
  // The comparison is of bits, and this makes -0 into 0.
  for (glm::vec3& place : places) place += 0.f;
  return number_values(places);
}

Mesh with_normals(const Mesh& mesh, Buffer<glm::vec3> normals) {
  Mesh corners = pick_vertices(mesh, all_indices(mesh));
  corners.normals = std::move(normals);
  corners.bounds = mesh.bounds;
  return corners;
}

void append(Mesh& whole, const Mesh& more) {
  const auto first = static_cast<uint32_t>(whole.positions.size());
  for (const uint32_t index : more.indices) whole.indices.push_back(first + index);
  for_each_attribute([](auto& all, const auto& some) { all.insert(all.end(), some.begin(), some.end()); }, whole, more);
}

MeshPtr join(std::span<const MeshPtr> meshes) {
  Mesh whole = meshes[0]->without_vertices();
  for (const MeshPtr& mesh : meshes) append(whole, *mesh);
  // Finishing takes normals from a mesh that they don't fit, so only some may have had any.
  if (whole.normals.size() != whole.positions.size()) whole.normals.clear();
  Warnings ignored;
  return finish_mesh(std::move(whole), ignored);
}

MeshPtr cluster_vertices(const Mesh& mesh, float cell_size) {
  Buffer<glm::vec3> places = mesh.positions;
  for (glm::vec3& place : places) place = floor((place - mesh.bounds.min) / cell_size);
  const Buffer<uint32_t> cells = number_values(places);
  Mesh clustered = mesh;
  for (size_t i = 0; i < cells.size(); ++i) places[cells[i]] = mesh.positions[i];
  for (size_t i = 0; i < cells.size(); ++i) clustered.positions[i] = places[cells[i]];
  Buffer<uint32_t> kept;
  for (uint32_t triangle = 0; triangle < mesh.primitive_count(); ++triangle) {
    const auto cell = [&](size_t corner) { return cells[mesh.vertex_at(size_t{3} * triangle + corner)]; };
    if (cell(0) != cell(1) && cell(1) != cell(2) && cell(2) != cell(0)) kept.push_back(triangle);
  }
  Warnings ignored;
  return Submeshes(clustered).of(kept, ignored);
}

}  // namespace farframe
