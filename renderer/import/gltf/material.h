#pragma once

#include "renderer/import/gltf/texture.h"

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

  // It lasts as long as this does. With no reference, or a faulty material, its material is null.
  const Surface& surface(const Json& reference);

 private:
  std::vector<Json> materials_;
  std::map<size_t, Surface> surfaces_;
  Surface default_;
  Textures& textures_;
  Warnings& warnings_;
};

}  // namespace farframe::gltf
