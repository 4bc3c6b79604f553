#pragma once

#include "renderer/import/gltf/vertices.h"
#include "renderer/scene/mesh.h"

namespace farframe::gltf {

// A skin in one pose.
struct Skin {
  glm::dvec3 origin{0};
  // From the mesh as it is stored to model space, less `origin`.
  std::vector<glm::mat4> joints;
};

// What a node does to the vertices of its mesh.
struct Deformation {
  std::vector<double> morph_weights;
  const Skin* skin = nullptr;
  // With a skin: the node's own place in the model, which only holds for vertices that no joint moves.
  glm::dmat4 node_to_model{1};
};

// Adds the primitive's morph targets to the attributes that `mesh` has. Its UVs are the file's sets `uv_names`.
void apply_morph_targets(const Json& primitive, const Vertices& vertices, std::span<const double> weights,
                         std::span<const std::string, 2> uv_names, Mesh& mesh);

// Moves the positions and normals of `mesh` into model space.
void apply_skin(const Vertices& vertices, const Deformation& deformation, Mesh& mesh, Warnings& warnings);

}  // namespace farframe::gltf
