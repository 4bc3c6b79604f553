#pragma once

#include <map>

#include "renderer/import/assimp/load.h"
#include "renderer/scene/material.h"
#include "renderer/scene/mesh.h"

namespace farframe::assimp {

inline glm::vec3 to_vector(const aiVector3D& vector) {
  return {vector.x, vector.y, vector.z};
}

inline glm::dmat4 to_matrix(const aiMatrix4x4& m) {
  return {{m.a1, m.b1, m.c1, m.d1}, {m.a2, m.b2, m.c2, m.d2}, {m.a3, m.b3, m.c3, m.d3}, {m.a4, m.b4, m.c4, m.d4}};
}

// Each node's transform to the world, by its name.
using Places = std::map<std::string_view, glm::dmat4>;

// The attributes that will be seen under `material`, which may be null.
Mesh convert_vertices(const aiMesh& source, const Material* material);

// Moves the vertices into world space, where their bones hold them, or else by `unskinned`.
void apply_skin(Mesh& vertices, const aiMesh& source, const Places& places, const glm::dmat4& unskinned);

// One mesh for each kind of primitive among the faces.
std::vector<Mesh> apply_faces(Mesh vertices, const aiMesh& source);

}  // namespace farframe::assimp
