#include "renderer/cpu/trace/ray_spreads.h"

#include "base/sampling.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/trace/ray_spreads.cpp"
// clang-format off
#include "base/simd/wide_targets.h"
#include "renderer/cpu/shade/lane_glsl.h"
#include "renderer/cpu/trace/lane_sampling.h"
#include "renderer/cpu/trace/lane_points.h"
#include "renderer/cpu/trace/lane_glass.h"
#include "renderer/cpu/trace/lane_gloss.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

// How much of a light is in sight. `radius` is its size, as an angle.
HWY_NOINLINE real see_light(PathVertices& points, const glm::vec3& place, float is_near, float radius) {
  const vec3 offset = vec3(place) - points.above * is_near;
  const Mask is_ahead = dot(offset, points.normal) > 0.f;
  const Mask is_facing = points.material.diffuse_transmission > 0 ? points.is_present : is_ahead;
  const vec3 origin = select(is_ahead, points.above, points.below);
  const mat3 axes = axes_around(normalize(offset));
  const real reach = is_near > 0 ? 0.999f * length(offset) : INFINITY;
  real seen = 0.f;
  points.for_each_sample(4.f, 8.f, false, [&](const Sample& sample) HWY_ATTR {
    const Rays rays{origin, normalize(axes * on_circle(sample.u.x * (radius * radius), sample.u.y, 1.f)),
                    sample.is_taken & is_facing};
    if (bits(rays.is_cast) == 0) return;
    seen += select(rays.is_cast, points.transmittance(rays, reach, Glass::passes_light) * sample.share, 0.f);
  });
  return seen;
}

HWY_INLINE void trace_shadows(PathVertices& points, size_t first_slot) {
  constexpr float key_light_radius = 0.12f, lamp_radius = 0.02f;
  const Frame& frame = points.frame;
  if (first_slot == 0 && (frame.features & studio_feature) != 0)
    points.add(0, see_light(points, frame.lighting.key.toward, 0, key_light_radius));
  for (size_t slot = std::max<size_t>(first_slot, 1); slot < std::min(first_slot + 4, frame.shadow_slots); ++slot) {
    const Lamp& lamp = frame.lamps[slot - 1];
    points.add(static_cast<int>(slot % 4), see_light(points, lamp.place, lamp.is_near, lamp_radius));
  }
}

// The share of the environment's light that arrives.
HWY_NOINLINE real see_sky(PathVertices& points) {
  const Settings& settings = points.frame.scene.settings;
  const std::span<const glm::vec4> directions = points.tracing().lights.sky_directions();
  const bool casts_shadows = settings.high_fidelity || (settings.shadows && !directions.empty());
  const mat3 axes = axes_around(points.normal);
  real seen = 0.f;
  const float count = !casts_shadows ? 4 : points.is_supersampled() ? 8 : 16;
  points.for_each_sample(
      count, points.samples_alone(settings.high_fidelity ? 64 : 32), false, [&](const Sample& sample) HWY_ATTR {
        const Rays rays{points.above, sample_matte_light(directions, axes, sample.u), sample.is_taken};
        const real reach =
            casts_shadows ? INFINITY : occlusion_reach(points.frame.list.view, points.pixel, sample.third);
        const real clear =
            points.transmittance(rays, reach, settings.high_fidelity ? Glass::blocks_light : Glass::passes_light);
        seen += select(rays.is_cast, clear * sample.share, 0.f);
      });
  return seen;
}

// The mean radiance from other surfaces. Where some glow, as many rays again are aimed at them, and the two kinds are
// weighed by the balance heuristic (Veach and Guibas, "Optimally Combining Sampling Techniques", 1995).
HWY_NOINLINE void trace_bounces(PathVertices& points) {
  const Frame& frame = points.frame;
  const LightSources& lights = points.tracing().lights;
  // One ray that finds a glint would light a whole patch.
  const float brightest = 24 * std::max(lights.sky_power() / (4 * pi), 1 / (frame.lighting.exposure + 1e-9f));
  const auto follow = [&](const Rays& rays, const Hits& hits, Mask which, real share) HWY_ATTR {
    Floats aimed{};
    for_each_lane(lights.any_glow() ? which & hits.is_hit : Mask{}, [&](size_t lane) {
      aimed[lane] = lights.glow_density(hits.each.drawables[lane], hits.each.ids[lane], in_lane(rays.direction, lane),
                                        hits.distance.lanes[lane]);
    });
    const real cosine = max(dot(rays.direction, points.normal), 1e-9f);
    points.follow(rays, hits, which, 0.1f, -1.f, vec3(share * cosine / (cosine + aimed * pi)), share * brightest);
  };
  const mat3 axes = axes_around(points.normal);
  points.for_each_sample(
      points.is_supersampled() ? 4 : 12.f, points.samples_alone(32), true, [&](const Sample& sample) HWY_ATTR {
        Rays rays{points.above, axes * sample_cosine(sample.u), sample.is_taken};
        follow(rays, points.nearest(rays), rays.is_cast, sample.share);
        if (!lights.any_glow()) return;
        Floats places[3] = {};
        Mask ids{};
        for_each_lane(sample.is_taken, [&](size_t lane) {
          const LightSources::Glow glow = lights.pick_glow({sample.u.x.lanes[lane], sample.u.y.lanes[lane]});
          for (int axis = 0; axis < 3; ++axis) places[axis][lane] = glow.position[axis];
          ids[lane] = static_cast<int>(glow.id);
        });
        rays.direction = normalize(vec3(places[0], places[1], places[2]) - points.above);
        rays.is_cast &= dot(rays.direction, points.normal) > 0.f;
        const Hits hits = points.nearest(rays);
        follow(rays, hits, read<Mask>(hits.each.ids.data()) == ids, sample.share);
      });
}

void spread_packets(LightPaths& paths, const LightPaths::Job& job) {
  for (size_t first = 0; first < job.indices.size(); first += width) {
    PathVertices points(paths, job, first);
    if (job.attribute == surroundings_attribute || job.attribute == behind_attribute) {
      if (job.attribute == behind_attribute) points.turn_over();
      points.add(3, see_sky(points));
      if (paths.bounces(points.frame.groups[job.list.group])) trace_bounces(points);
    } else if (job.attribute == transmission_attribute) {
      GlassRays(points).trace();
    } else if (job.attribute >= shadows_attribute) {
      trace_shadows(points, size_t{4} * (job.attribute - shadows_attribute));
    } else if (points.material.shading != Shading::phong) {
      GlossRays(points, job.attribute).trace();
    }
  }
}

}  // namespace farframe::HWY_NAMESPACE::glsl

namespace farframe::HWY_NAMESPACE {
using glsl::spread_packets;
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(spread_packets);

void spread_rays(LightPaths& paths, const LightPaths::Job& job) {
  HWY_DYNAMIC_DISPATCH(spread_packets)(paths, job);
}

}  // namespace farframe
#endif
