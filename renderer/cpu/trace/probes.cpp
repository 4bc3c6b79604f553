#include "renderer/cpu/trace/probes.h"

#include "base/parallel.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/trace/probes.cpp"
// clang-format off
#include "base/simd/wide_targets.h"
#include "renderer/cpu/shade/lane_glsl.h"
#include "renderer/cpu/trace/lane_sampling.h"
#include "renderer/cpu/trace/lane_points.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

struct ProbeLanes {
  template <class ProbeIn>
  HWY_INLINE explicit ProbeLanes(const ProbeIn& probe_in) {
    const Vectors4 first = gather([&](size_t lane) { return &probe_in(lane).position; }),
                   second = gather([&](size_t lane) { return &probe_in(lane).normal; });
    position = first.xyz;
    occlusion = first.w;
    normal = second.xyz;
    pattern = Mask(second.w);
  }

  vec3 position, normal;
  real occlusion;
  Mask pattern;
};

void trace_probes(const View& view, const RayScene& scene, const LightSources& lights, std::span<Probe* const> probes) {
  constexpr int rays_each = 4;
  for (size_t first = 0; first < probes.size(); first += width) {
    // The last probe fills any lanes that are left.
    const auto probe_in = [&](size_t lane) -> Probe& { return *probes[std::min(first + lane, probes.size() - 1)]; };
    const ProbeLanes own(probe_in);
    const Mask is_present = counting() < static_cast<float>(probes.size() - first);
    const vec3 origin = own.position + own.normal * clearance_at(view, own.position);
    const mat3 axes = axes_around(own.normal);
    real open = 0.f;
    for (int ray = 0; ray < rays_each; ++ray) {
      const Mask index = own.pattern + ray * denoise_patterns;
      const vec2 u = lattice_point(index, float{rays_each * denoise_patterns});
      const Rays rays{origin, sample_matte_light(lights.sky_directions(), axes, u), is_present};
      const real reach = occlusion_reach(view, pixel_at(view, own.position), third_coordinate(index));
      open += read(scene.transmittance(packet_of(rays, reach, false)).data());
    }
    for_each_lane(is_present, [&](size_t lane) { probe_in(lane).occlusion = 1 - open.lanes[lane] / rays_each; });
  }
}

// Gives each probe of a row the mean of those around it that lie on its surface. One on a bevel, or in a groove, has
// few of those and would show as a speck, so whatever lies close by makes up their number. `row` has a border all
// round.
void smooth_probes(const Frame& frame, const Probe* row, ptrdiff_t stride, std::span<glm::vec4> results) {
  constexpr float fewest_neighbours = 8;
  const View& view = frame.list.view;
  for (size_t first = 0; first < results.size(); first += width) {
    const auto lanes_at = [&](ptrdiff_t step) HWY_ATTR {
      return ProbeLanes([&, start = row + first + step](size_t lane) -> const Probe& { return start[lane]; });
    };
    const ProbeLanes own = lanes_at(0);
    const real per_spacing = frame.lighting.probes.focal.x / view.focal.x / pixel_at(view, own.position);
    const Mask is_placed = dot(own.normal, own.normal) > 0.f;
    real alike = 0.f, alike_total = 0.f, close = 0.f, close_total = 0.f;
    for (int y = 0; y < denoise_taps && bits(is_placed) != 0; ++y) {
      for (int x = 0; x < denoise_taps; ++x) {
        const ProbeLanes other = lanes_at((y - denoise_reach) * stride + x - denoise_reach);
        const vec3 offset = (other.position - own.position) * per_spacing;
        const real height = dot(offset, own.normal), apart = 1.f + 0.003f * dot(offset, offset);
        // It falls to a quarter at `tolerance` spacings off the plane, and stays too large to multiply slowly.
        const auto weight_within = [&](float tolerance) HWY_ATTR {
          const real distance = min(apart + height * height * (1 / (tolerance * tolerance)), 1e9f);
          return denoise_tap_weights[x] * denoise_tap_weights[y] / (distance * distance);
        };
        const real strict = select(dot(other.normal, own.normal) > 0.8f, weight_within(0.7f), 0.f),
                   loose = weight_within(3);
        alike += strict * other.occlusion;
        alike_total += strict;
        close += loose * other.occlusion;
        close_total += loose;
      }
    }
    const real borrowed = saturate((fewest_neighbours - alike_total) / close_total);
    const real mean = select(is_placed, (alike + borrowed * close) / (alike_total + borrowed * close_total), 0.f);
    for (size_t lane = 0; lane < std::min<size_t>(width, results.size() - first); ++lane)
      results[first + lane] = {row[first + lane].position, mean.lanes[lane]};
  }
}

}  // namespace farframe::HWY_NAMESPACE::glsl

namespace farframe::HWY_NAMESPACE {
using glsl::smooth_probes;
using glsl::trace_probes;
}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {
namespace {

HWY_EXPORT(trace_probes);
HWY_EXPORT(smooth_probes);

// Returns those of the row that meet a surface.
std::vector<Probe*> place_probes(const Frame& frame, const RayScene& scene, int y, std::span<Probe> row) {
  View lens = frame.list.view;
  lens.focal = frame.lighting.probes.focal;
  lens.center = frame.lighting.probes.center;
  std::vector<Probe*> placed;
  RayPacket rays;
  rays.size = RayPacket::capacity;
  rays.is_coherent = true;
  for (size_t first = 0; first < row.size(); first += rays.size) {
    for (size_t i = 0; i < rays.size; ++i) {
      const glm::vec2 place(first + i, y);
      const glm::vec3 start = lens.unproject(place, lens.near), along = lens.unproject(place, lens.far) - start;
      rays.lengths[i] = first + i < row.size() ? length(along) : 0;
      for (int axis = 0; axis < 3; ++axis) {
        rays.origins[axis][i] = start[axis];
        rays.directions[axis][i] = normalize(along)[axis];
      }
    }
    const ShownHits hits = scene.nearest_shown(rays);
    for (size_t i = 0; i < rays.size; ++i) {
      if (hits.ids[i] == 0) continue;
      row[first + i] = {.position = rays.origin(i) + rays.direction(i) * hits.distances[i],
                        .normal = hits.normals[i],
                        .pattern = denoise_pattern(static_cast<int>(first + i), y) % denoise_patterns};
      placed.push_back(&row[first + i]);
    }
  }
  // Rays of one pattern run the same way, as a packet's should.
  std::ranges::stable_sort(placed, {}, &Probe::pattern);
  return placed;
}

}  // namespace

std::vector<glm::vec4> find_probes(const Frame& frame, const RayScene& scene) {
  const size_t columns = frame.lighting.probes.columns, rows = frame.lighting.probes.rows;
  const LightSources lights(frame);
  // The border keeps every neighbour and every whole vector in range.
  const size_t border = denoise_reach, stride = columns + 2 * border + RayPacket::capacity;
  std::vector<Probe> probes(stride * (rows + 2 * border));
  const auto row = [&](size_t y) { return std::span(probes).subspan((y + border) * stride + border, columns); };
  parallel_for(rows, [&](size_t y) {
    const std::vector<Probe*> placed = place_probes(frame, scene, static_cast<int>(y), row(y));
    HWY_DYNAMIC_DISPATCH(trace_probes)(frame.list.view, scene, lights, placed);
  });
  std::vector<glm::vec4> results(columns * rows);
  parallel_for(rows, [&](size_t y) {
    const auto out = std::span(results).subspan(y * columns, columns);
    HWY_DYNAMIC_DISPATCH(smooth_probes)(frame, row(y).data(), static_cast<ptrdiff_t>(stride), out);
  });
  return results;
}

}  // namespace farframe
#endif
