#pragma once

#include "base/weak_cache.h"
#include "renderer/plan/draw_list.h"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace farframe {

struct Ray {
  glm::vec3 origin;
  glm::vec3 direction;  // Of unit length.
  float length = std::numeric_limits<float>::infinity();
};

// A rough tree is quicker to build and slower to search.
enum class BvhQuality { rough, good };

// Keeps each mesh's bounding volume hierarchy for as long as the mesh exists.
class BvhCache {
 public:
  using Tree = std::shared_ptr<RTCSceneTy>;

  Tree make_tree();
  const Tree& tree_of(const Drawable& drawable, BvhQuality wanted);
  RTCDeviceTy* device();
  void drop_unused() { trees_.drop_unused(); }

 private:
  std::shared_ptr<RTCDeviceTy> device_;  // Started on first use.
  WeakCache<Mesh, Tree, BvhQuality> trees_;
};

// Some of a draw list's drawables, for rays in view space. Any thread may cast them.
class RayScene {
 public:
  struct Hit {
    size_t drawable;
    uint32_t id;
    float distance;
    bool is_from_behind;
  };

  RayScene(BvhCache& cache, const DrawList& list, std::span<const size_t> drawables, BvhQuality quality);

  // The nearest hit beyond `start`.
  std::optional<Hit> nearest(const Ray& ray, float start = 0, bool takes_backs = true) const;
  // The front of a face that lies back to back with the one that was hit, if there is one.
  std::optional<Hit> front_twin(const Ray& ray, const Hit& back) const;
  bool is_blocked(const Ray& ray) const;

 private:
  struct Placed {
    size_t drawable;
    glm::mat3 to_mesh;
  };

  const DrawList& list_;
  std::vector<Placed> instances_;
  BvhCache::Tree tree_;
};

}  // namespace farframe
