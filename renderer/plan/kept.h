#pragma once

#include "renderer/plan/environments.h"
#include "renderer/plan/textures.h"
#include "renderer/scene/mesh.h"

namespace farframe {

// What frames make from meshes and images and do not change. Each is kept for as long as its source exists.
struct Kept {
  void drop_unused() {
    textures.drop_unused();
    environments.drop_unused();
    corner_normals.drop_unused();
    tangents.drop_unused();
  }

  TextureCache textures;
  WeakCache<EncodedImage, ReadyEnvironment> environments;
  WeakCache<Mesh, Buffer<glm::vec3>> corner_normals;
  WeakCache<Mesh, Buffer<glm::vec4>, int> tangents;  // By UV set.
};

}  // namespace farframe
