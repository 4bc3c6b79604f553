#include "renderer/scene/best_view.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "renderer/scene/surface_samples.h"
#include "renderer/scene/view.h"

// Samples of the surface are drawn into a tiny depth buffer from each of a few dozen directions, and what shows is
// measured. Shape alone can't tell a face from the back of a head, so the measures are weighed against custom: most
// models face +Z, and most things are pictured from a little above and to one side. The weights were set by
// looking at the choices for some fifty real models.
namespace farframe {
namespace {

using Sample = SurfaceSamples::Sample;

constexpr size_t even_count = 24'000, detail_count = 4'000;

// Each is a number of cells of the depth buffer, or a share of the samples.
struct Sight {
  double outline = 0;  // What the scene covers.
  double surface = 0;  // The same, with more for slopes, so that three sides of a box beat one.
  double relief = 0;   // Bends and steps between neighbouring cells.
  double detail = 0;
};

class DepthBuffer {
 public:
  DepthBuffer(const SurfaceSamples& samples, const Angles& angles)
      : side_(side_for(samples)),
        to_view_(transpose(orbit_axes(angles.azimuth, angles.elevation))),
        cells_(static_cast<size_t>(side_ + 1) * (side_ + 1)) {
    for (const Sample& sample : samples.even) {
      if (sample.is_one_sided && facing(sample) < 0) continue;
      const glm::vec3 place = to_view_ * sample.position;
      if (Cell& cell = cells_[index_of(place)]; place.z > cell.nearness) cell = {place.z, &sample};
    }
  }

  Sight measure(std::span<const Sample> details) const {
    Sight sight;
    const float step = 2.f / static_cast<float>(side_);
    for (size_t i = 0; i < cells_.size(); ++i) {
      const Sample* seen = cells_[i].sample;
      if (!seen) continue;
      const bool has_normal = seen->normal != glm::vec3(0);
      const float cosine = has_normal ? facing(*seen) : 1;
      // The back of a surface is the inside of a mask, or the underside of a landscape.
      const float worth = cosine < 0 ? 0.6f : 1;
      sight.outline += worth;
      sight.surface += worth / std::sqrt(std::max(std::abs(cosine), 0.15f));
      for (const size_t next : {i + 1, i + side_ + 1}) {
        if (const Sample* other = cells_[next].sample; other && has_normal && cosine > 0 && facing(*other) > 0)
          sight.relief += std::min(distance(seen->normal, other->normal), 0.7f);
      }
    }
    for (const Sample& sample : details) {
      const glm::vec3 place = to_view_ * sample.position;
      if (place.z + 2 * step < cells_[index_of(place)].nearness) continue;
      sight.detail += sample.normal == glm::vec3(0) ? 1 : std::sqrt(std::max(facing(sample), 0.f));
    }
    sight.detail /= static_cast<double>(detail_count);
    return sight;
  }

 private:
  struct Cell {
    float nearness = -2;
    const Sample* sample = nullptr;
  };

  // As fine as it can be while a surface still has enough samples in each cell to hide what lies behind it.
  static int side_for(const SurfaceSamples& samples) {
    constexpr float samples_in_a_cell = 4;
    return static_cast<int>(std::clamp(2 * std::sqrt(even_count / samples_in_a_cell / samples.area), 24.f, 128.f));
  }

  float facing(const Sample& sample) const {
    return dot(glm::vec3(to_view_[0].z, to_view_[1].z, to_view_[2].z), sample.normal);
  }

  // The last row and column stay empty, so that each cell in use has neighbours.
  size_t index_of(const glm::vec3& place) const {
    const glm::ivec2 cell = clamp(glm::ivec2((glm::vec2(place) + 1.f) * (0.5f * side_)), 0, side_ - 1);
    return static_cast<size_t>(cell.y) * (side_ + 1) + cell.x;
  }

  int side_;
  glm::mat3 to_view_;
  std::vector<Cell> cells_;
};

// An angle, and how much custom favours it.
struct Choice {
  double degrees, favour;
};

using Choices = std::span<const Choice>;

// Each is as far from one end as its opposite is from the other.
constexpr Choice azimuths[] = {{30, 1},     {-30, 0.96},  {60, 0.85},  {-60, 0.83},
                               {120, 0.78}, {-120, 0.76}, {150, 0.84}, {-150, 0.82}};
constexpr Choice elevations[] = {{20, 1}, {35, 0.85}, {55, 0.63}, {-30, 0.47}};
constexpr Choice elevations_if_flat[] = {{35, 1}, {55, 1}, {-30, 0.55}};

bool lies_flat(std::span<const Sample> samples) {
  glm::dvec3 sum(0), squares(0);
  for (const Sample& sample : samples) {
    sum += sample.position;
    squares += sample.position * sample.position;
  }
  const glm::dvec3 spread = sqrt(max(squares - sum * sum / static_cast<double>(samples.size()), 0.0));
  return spread.y < 0.3 * std::min(spread.x, spread.z);
}

// How much there is to look at. The small amounts that are added keep what is slight from every side from deciding.
double interest(const Sight& sight, double widest_outline) {
  return std::pow(sight.relief + 0.05 * widest_outline + 1, 0.2) * std::pow(sight.detail + 0.05, 0.4);
}

// The far side has much the same outline, so a side that is the more interesting of the two is likely to be the front.
double merit(const Sight& sight, const Sight& far_side, double widest_outline) {
  const double own = interest(sight, widest_outline);
  return std::pow(sight.outline + 1, 0.4) * std::pow(sight.surface + 1, 0.2) * own *
         std::pow(own / interest(far_side, widest_outline), 0.625);
}

}  // namespace

Angles best_view(std::span<const Instance> instances, std::optional<double> azimuth, std::optional<double> elevation) {
  const SurfaceSamples samples = sample_surface(instances, even_count, detail_count);
  Angles best{azimuth.value_or(usual_angles.azimuth), elevation.value_or(usual_angles.elevation)};
  if (samples.even.empty()) return best;
  const Choice given_azimuth[] = {{best.azimuth, 1}}, given_elevation[] = {{best.elevation, 1}};
  const Choices round = azimuth ? Choices(given_azimuth) : azimuths;
  const Choices above = elevation                 ? Choices(given_elevation)
                        : lies_flat(samples.even) ? Choices(elevations_if_flat)
                                                  : elevations;

  std::vector<Sight> sights(above.size() * round.size());
  parallel_for(sights.size(), [&](size_t i) {
    const Angles angles{round[i % round.size()].degrees, above[i / round.size()].degrees};
    sights[i] = DepthBuffer(samples, angles).measure(samples.detail);
  });
  const double widest = std::ranges::max(sights, {}, &Sight::outline).outline;
  double record = 0;
  for (size_t row = 0; row < above.size(); ++row) {
    const Sight* ring = &sights[row * round.size()];
    for (size_t i = 0; i < round.size(); ++i) {
      const double score = above[row].favour * round[i].favour * merit(ring[i], ring[round.size() - 1 - i], widest);
      if (score <= record) continue;
      record = score;
      best = {round[i].degrees, above[row].degrees};
    }
  }
  return best;
}

}  // namespace farframe
