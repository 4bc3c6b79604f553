#pragma once

#include "base/sampling.h"
#include "renderer/cpu/gather/fragments.h"
#include "renderer/cpu/trace/ray_scene.h"

namespace farframe {

// The frame's surfaces, for rays. Lines, points and things that skip the depth test are not among them.
RayScene make_ray_scene(BvhCache& cache, const Frame& frame);

// Casts rays that heed materials.
class RayCaster {
 public:
  struct Hit {
    void add_to(Fragments& fragments) const { fragments.add_hit(id, position, direction, width); }

    uint32_t id, group;
    glm::vec3 position, direction;
    float distance, width;
  };

  RayCaster(const RayScene& scene, const DrawableTable& table);

  const DrawableTable& table() const { return table_; }
  // Many hits are interpolated faster as one batch of Fragments.
  Point interpolate(const Hit& hit) const;

  // `spread` is how wide the ray grows over a unit of length, which picks the detail of textures. It passes a
  // see-through surface as often as that surface lets light by.
  std::optional<Hit> nearest(const Ray& ray, float spread, Random& random) const;
  // The share of light that gets along the ray. Some passes through glass too, unbent.
  float transmittance(const Ray& ray) const;

  // A start for rays that leave a point on the side that is seen (1) or the other side (-1), clear of its own surface.
  glm::vec3 start_at(const glm::vec4& position, const glm::vec3& normal, float side) const;

 private:
  // The first hit for which `stops(opacity, group)` holds.
  template <class Stops>
  std::optional<Hit> walk(const Ray& ray, float spread, const Stops& stops) const;

  const RayScene& scene_;
  const Frame& frame_;
  const DrawableTable& table_;
  bool is_all_solid_;
};

}  // namespace farframe
