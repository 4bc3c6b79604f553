#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

// For each position, the normals of the triangles that use it, weighted by area. With that weight, scaling the mesh
// unevenly and scaling its node give the same shading.
Buffer<glm::vec3> vertex_normals(std::span<const glm::vec3> positions, std::span<const uint32_t> triangles);

// For each vertex of a triangle mesh, the way that u rises on the triangles around it, in a vec4 like Mesh::tangents.
Buffer<glm::vec4> vertex_tangents(const Mesh& mesh, int uv_set);

// UVs that stretch a texture over the positions' bounds, with u and v along the given axes.
Buffer<glm::vec2> projected_uvs(std::span<const glm::vec3> positions, int u_axis, int v_axis);

}  // namespace farframe
