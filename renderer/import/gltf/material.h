#pragma once

#include "renderer/import/gltf/texture.h"
#include "renderer/scene/model.h"

namespace farframe::gltf {

// A material, and what it needs of a mesh.
struct Surface {
  MaterialPtr material;
  // The n of each TEXCOORD_n that its textures expect in Mesh::uvs. At most two.
  std::vector<int> uv_sets;
};

// A file's materials, each read when first used. Not thread safe.
class Materials {
 public:
  Materials(const Json& root, Textures& textures, Warnings& warnings)
      : materials_(root["materials"].items()), textures_(textures), warnings_(warnings) {}

  // Lists the file's variants in the model, and has `surface` follow the one that the options name.
  void choose_variant(const Json& root, const ModelOptions& options, Model& model);

  // It lasts as long as this does. With no material, or a faulty one, its material is null.
  const Surface& surface(const Json& primitive);

 private:
  Json reference_in(const Json& primitive) const;

  std::optional<size_t> variant_;
  std::vector<Json> materials_;
  std::map<size_t, Surface> surfaces_;
  Surface default_;
  Textures& textures_;
  Warnings& warnings_;
};

}  // namespace farframe::gltf
