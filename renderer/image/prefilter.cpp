#include "renderer/image/prefilter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "renderer/scene/parallel.h"
#include "renderer/scene/sampling.h"

namespace farframe {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

struct Tap {
  glm::vec3 direction;  // About +Z.
  float weight;
  size_t level;
};

// Karis, "Real Shading in Unreal Engine 4", 2013, reading each tap from a level as coarse as the taps are sparse
// (Krivanek and Colbert, "Real-time Shading with Filtered Importance Sampling", 2008).
std::vector<Tap> make_taps(float roughness, int count, const std::vector<Panorama>& levels) {
  const float alpha = roughness * roughness, a2 = alpha * alpha;
  const float texel_area = 2 * pi * pi / static_cast<float>(levels[0].texels.size());
  std::vector<Tap> taps;
  float total = 0;
  for (int i = 0; i < count; ++i) {
    const glm::vec3 half = sample_visible_normal({0, 0, 1}, alpha, lattice_point(i, count));
    const glm::vec3 direction = reflect(glm::vec3(0, 0, -1), half);
    if (direction.z <= 0) continue;
    const float d = half.z * half.z * (a2 - 1) + 1, area = 4 * pi * d * d / (a2 * static_cast<float>(count));
    const auto level = static_cast<size_t>(std::max(0.f, 0.5f * std::log2(area / texel_area) + 0.5f));
    taps.push_back({direction, direction.z, std::min(level, levels.size() - 1)});
    total += direction.z;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

Panorama blur(const std::vector<Panorama>& levels, float roughness) {
  // A wider blur needs fewer texels, and can afford more taps.
  const int shrink = roughness < 0.35f ? 1 : roughness < 0.55f ? 2 : 4;
  const std::vector<Tap> taps = make_taps(roughness, 64 * shrink * shrink, levels);
  Panorama blurred(PrefilteredPanorama::width / shrink, PrefilteredPanorama::height / shrink);
  const glm::vec2 step = 1.f / glm::vec2(blurred.width, blurred.height);
  parallel_for(blurred.height, [&](size_t y) {
    glm::vec3* row = &blurred.at(0, static_cast<int>(y));
    std::fill_n(row, blurred.width, glm::vec3(0));
    const glm::mat3 axes = axes_around(Panorama::direction_at(glm::vec2(0.5f, static_cast<float>(y) + 0.5f) * step));
    // A tap lies the same way from every texel of a row.
    for (const Tap& tap : taps) {
      const glm::vec2 first = Panorama::place_of(axes * tap.direction);
      for (int x = 0; x < blurred.width; ++x)
        row[x] += tap.weight * levels[tap.level].sample(first + glm::vec2(x, 0) * step);
    }
  });
  return shrink == 1 ? blurred : resize(blurred, PrefilteredPanorama::width, PrefilteredPanorama::height);
}

void find_lights(const Panorama& panorama, PrefilteredPanorama& out) {
  constexpr int count = 4096;
  const glm::vec2 size(panorama.width, panorama.height);
  std::vector<double> totals;
  for (int y = 0; y < panorama.height; ++y) {
    const float area = std::sin(pi * (static_cast<float>(y) + 0.5f) / size.y);
    for (int x = 0; x < panorama.width; ++x) totals.push_back(area * (luminance(panorama.at(x, y)) + 1e-12));
  }
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  out.mean_luminance = static_cast<float>(totals.back() * pi / 2 / static_cast<double>(totals.size()));
  for (int i = 0; i < count; ++i) {
    const auto texel = std::ranges::lower_bound(totals, (i + 0.5) / count * totals.back()) - totals.begin();
    const glm::vec2 corner(texel % panorama.width, texel / panorama.width);
    out.light_directions.push_back(Panorama::direction_at((corner + 0.5f) / size));
  }
}

}  // namespace

PrefilteredPanorama prefilter(const Panorama& panorama) {
  std::vector<Panorama> levels{resize(panorama, 2 * PrefilteredPanorama::width, 2 * PrefilteredPanorama::height)};
  while (levels.back().height > 8)
    levels.push_back(resize(levels.back(), levels.back().width / 2, levels.back().height / 2));
  PrefilteredPanorama out;
  for (int layer = 1; layer <= PrefilteredPanorama::layer_count; ++layer) {
    out.layers.push_back(blur(levels, static_cast<float>(layer) / PrefilteredPanorama::layer_count));
  }
  find_lights(levels[0], out);
  return out;
}

}  // namespace farframe
