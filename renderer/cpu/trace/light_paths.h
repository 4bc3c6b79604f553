#pragma once

#include "renderer/cpu/trace/found_points.h"
#include "renderer/cpu/trace/light_sources.h"
#include "renderer/cpu/trace/ray_scene.h"

namespace farframe {

// Smoother surfaces than this keep their reflections and refractions as traced.
constexpr float rough_enough_to_blur = 0.12f;

// A point's rays go in four rounds, each of which is spread over all directions.
struct Rounds {
  static constexpr int count = 4;

  int first = 0, end = count;
};

// Each point then makes a quarter of a pixel or less, and needs fewer rays.
inline bool is_supersampled(const Frame& frame) {
  return frame.scene.settings.output.supersample > 1 && !frame.is_draft;
}

// Whether a camera point's reflection is traced whole, with the panorama's light in it. Until it is denoised, its w
// then holds the panorama's luminance along the mirrored ray. Rays know only a round lobe, and a coat with no maps.
inline bool is_traced_whole(const Frame& frame, const Material& material, int attribute, float roughness) {
  if (!frame.environment || frame.lighting.environment_intensity == 0) return false;
  if (attribute == coat_attribute) {
    return material.clearcoat_roughness >= rough_enough_to_blur &&
           !material.texture(TextureSlot::clearcoat_roughness).image &&
           !material.texture(TextureSlot::clearcoat_normal).image;
  }
  return roughness >= rough_enough_to_blur && material.anisotropy == 0 && material.shading != Shading::phong;
}

struct Tracing {
  const DrawableTable& table;
  const RayScene& scene;
  const LightSources& lights;
};

// One step of a wavefront path tracer, on one thread. A ray that only asks whether a light or the sky is in sight
// writes its answer at once. One that meets a surface leaves a new point. Every few thousand of those take the next
// step, and are shaded, while they are still in the cache.
//
//     points --trace()--> found points --the next step's trace(), then the shader--> radiances
//        ^                                                                               |
//        +--------------------------------------- finish() ------------------------------+
class LightPaths {
 public:
  // How the camera's light came to some points.
  struct Depth {
    int rays = 0;
    int bounces = 0;  // Those that a matte or rough surface scattered.
  };

  // Some points of a list, and what to find for them.
  struct Job {
    PointList& list;
    int attribute;
    std::span<const uint32_t> indices;
    // For the camera's own points, each one's place in the denoiser's pattern, by its index.
    const uint8_t* patterns = nullptr;
    Rounds rounds;
  };

  LightPaths(const Tracing& tracing, Depth depth);
  ~LightPaths();

  // Clears the attributes that a list's points need traced, and returns them. If there are any, it leaves each point's
  // shading normal and roughness in `shaded`.
  std::vector<int> prepare(PointList& list) const;
  // Adds to an attribute the rounds' share of its mean so far. It is complete after finish().
  void trace(const Job& job);
  void finish();

  const Tracing& tracing() const { return tracing_; }
  Depth depth() const { return depth_; }
  bool bounces(const ShadingGroup& group) const;
  // Where the points that its rays meet go.
  FoundPoints& found(bool is_scattered);

 private:
  struct Next;

  bool reflects() const;
  void trace_all(PointList& list);

  const Tracing& tracing_;
  Depth depth_;
  std::array<std::unique_ptr<Next>, 2> next_;  // By whether it is scattered. Made on first use.
};

}  // namespace farframe
