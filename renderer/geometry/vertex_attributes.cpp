#include "renderer/geometry/vertex_attributes.h"

namespace farframe {

Buffer<glm::vec3> vertex_normals(std::span<const glm::vec3> positions, std::span<const uint32_t> triangles) {
  std::vector<glm::dvec3> sums(positions.size(), glm::dvec3(0));
  for (size_t i = 0; i + 2 < triangles.size(); i += 3) {
    const glm::dvec3 a = positions[triangles[i]], b = positions[triangles[i + 1]], c = positions[triangles[i + 2]];
    const glm::dvec3 normal = cross(b - a, c - a);
    if (!is_finite(normal)) continue;
    for (size_t corner = i; corner < i + 3; ++corner) {
      sums[triangles[corner]] += normal;
    }
  }
  Buffer<glm::vec3> normals(positions.size());
  for (size_t i = 0; i < normals.size(); ++i) normals[i] = sums[i] == glm::dvec3(0) ? sums[i] : normalize(sums[i]);
  return normals;
}

Buffer<glm::vec4> vertex_tangents(const Mesh& mesh, int uv_set) {
  Buffer<glm::vec4> tangents(mesh.positions.size(), glm::vec4(0));
  const Buffer<glm::vec2>& uvs = mesh.uvs[uv_set];
  for (size_t first = 0; first < mesh.corner_count(); first += 3) {
    const uint32_t a = mesh.vertex_at(first), b = mesh.vertex_at(first + 1), c = mesh.vertex_at(first + 2);
    const glm::dvec2 ab = uvs[b] - uvs[a], ac = uvs[c] - uvs[a];
    const glm::dvec3 along = glm::dvec3(mesh.positions[b] - mesh.positions[a]) * ac.y -
                             glm::dvec3(mesh.positions[c] - mesh.positions[a]) * ab.y;
    const glm::vec4 tangent(normalize(ab.x * ac.y < ab.y * ac.x ? -along : along), 0);
    if (!is_finite(tangent)) continue;
    for (const uint32_t vertex : {a, b, c}) tangents[vertex] += tangent;
  }
  for (glm::vec4& tangent : tangents) tangent /= std::max(length(tangent), 1e-9f);
  return tangents;
}

Buffer<glm::vec2> projected_uvs(std::span<const glm::vec3> positions, int u_axis, int v_axis) {
  Box<float> box;
  for (const glm::vec3& position : positions) {
    if (is_finite(position)) box.add(position);
  }
  const glm::vec3 size = max(box.size(), std::numeric_limits<float>::min());
  Buffer<glm::vec2> uvs(positions.size());
  for (size_t i = 0; i < uvs.size(); ++i) {
    const glm::vec3 share = (positions[i] - box.min) / size;
    uvs[i] = {share[u_axis], share[v_axis]};
  }
  return uvs;
}

}  // namespace farframe
