#pragma once

#include "base/weak_cache.h"
#include "renderer/plan/draw_list.h"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace farframe {

// A rough tree is quicker to build and slower to search.
enum class BvhQuality { rough, good };

using Bvh = std::shared_ptr<RTCSceneTy>;

// A tree of drawables in view space. Embree numbers its instances in the order of `instances`.
struct SceneBvh {
  struct Instance {
    uint32_t drawable;
    glm::mat3 to_mesh;
  };

  Bvh tree;
  std::vector<Instance> instances;
};

// Keeps each mesh's bounding volume hierarchy for as long as the mesh exists.
class BvhCache {
 public:
  SceneBvh build(const DrawList& list, std::span<const uint32_t> drawables, BvhQuality wanted);
  void drop_unused() { trees_.drop_unused(); }

 private:
  std::shared_ptr<RTCDeviceTy> device_;  // Started on first use.
  WeakCache<Mesh, Bvh, BvhQuality> trees_;
};

}  // namespace farframe
