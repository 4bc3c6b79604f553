#pragma once

#include <span>

#include "base/weak_cache.h"
#include "renderer/gl/inputs.h"
#include "renderer/gl/objects.h"
#include "renderer/plan/frame.h"

namespace farframe::gl {

// Meshes on the device, each with the arrays that its surface reads, for as long as they exist.
//
// Small meshes that arrive together share a block, so one call can draw them all. A block is one buffer, which serves
// as vertices, as indices, and as storage that the fragment shader reads:
//
//     | unused | positions  indices  normals | positions  uv0  tangents | ...
//                \------- one mesh --------/   \------- the next ------/
class DeviceMeshes {
 public:
  struct Place {
    GLuint block = 0;
    MeshArrays arrays{};
  };

  // Whether a drawable's mesh is small enough for this device.
  bool can_hold(const Frame& frame, size_t drawable) const;

  // Where these drawables' meshes are, once those that were missing have been uploaded. The places hold until
  // drop_unused is called.
  std::vector<Place> provide(const Frame& frame, std::span<const uint32_t> drawables);

  void drop_unused();

 private:
  struct Block {
    Buffer buffer;
    size_t words = 0;
    std::vector<std::pair<std::weak_ptr<const Mesh>, size_t>> meshes;  // And the words of each.
  };
  struct Entry {
    std::weak_ptr<const Block> block;
    MeshArrays arrays;
  };

  const Entry* find(const Frame& frame, size_t drawable) const;
  void upload_block(const Frame& frame, std::span<const uint32_t> drawables);

  size_t most_words_ = most_storage_bytes() / sizeof(uint);
  std::vector<std::shared_ptr<const Block>> blocks_;
  WeakCache<Mesh, Entry, unsigned> entries_;  // By which arrays they have.
};

}  // namespace farframe::gl
