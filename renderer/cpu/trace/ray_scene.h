#pragma once

#include "renderer/cpu/trace/bvh_cache.h"
#include "renderer/plan/frame.h"

namespace farframe {

// Rays side by side, in view space. They are cast together, which is quickest if they start and end near each other.
struct alignas(64) RayPacket {
  static constexpr size_t capacity = 8;
  template <class T>
  using Each = std::array<T, capacity>;

  glm::vec3 origin(size_t i) const { return {origins[0][i], origins[1][i], origins[2][i]}; }
  glm::vec3 direction(size_t i) const { return {directions[0][i], directions[1][i], directions[2][i]}; }

  std::array<Each<float>, 3> origins, directions;  // A direction is of unit length.
  Each<float> lengths;                             // Zero leaves a ray out.
  Each<uint32_t> seeds;  // A ray passes a see-through surface as often as that lets light by. This decides when.
  bool is_coherent;      // They run nearly parallel. Embree then tests boxes against their frustum, which is quicker.
  size_t size;           // 4 or 8.
};

struct alignas(64) PacketHits {
  RayPacket::Each<uint32_t> ids;  // 0 where a ray met nothing, and then the rest are unset.
  RayPacket::Each<uint32_t> drawables;
  RayPacket::Each<float> distances;
};

struct ShownHits : PacketHits {
  RayPacket::Each<glm::vec3> normals;  // Of the triangles, toward the rays.
};

// Whether light gets through glass unbent, or is left to rays that refract.
enum class Glass { passes_light, blocks_light };

// A frame's surfaces, for rays. Lines, points and things that skip the depth test are not among them. Opacity and
// sections are tested as each triangle is met. Any thread may cast.
class RayScene {
 public:
  RayScene(BvhCache& cache, const Frame& frame);

  PacketHits nearest(const RayPacket& rays) const;
  // What the picture mostly shows along rays from the camera. They pass glass, faint surfaces and backs that are
  // culled.
  ShownHits nearest_shown(const RayPacket& rays) const;
  // The share of light that gets along each ray.
  RayPacket::Each<float> transmittance(const RayPacket& rays, Glass glass = Glass::passes_light) const;

 private:
  template <size_t size>
  class Cast;

  // What a hit needs to know of an instance's material.
  struct Stuff {
    bool has_opacity;
    bool may_have_twins;  // Faces that lie back to back with others.
    bool is_one_sided, is_glass;
    float clearness;  // The share of light that its glass passes.
    std::span<const glm::dvec4> sections;
  };

  const Frame& frame_;
  SceneBvh bvh_;
  std::vector<Stuff> stuffs_;
  bool any_passable_ = false, any_glass_ = false;
};

}  // namespace farframe
