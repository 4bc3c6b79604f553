#include "renderer/image/prefilter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/parallel.h"
#include "base/sampling.h"
#include "base/simd/lanes.h"

namespace farframe {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

// Sums of weighted light, with the sum of the weights in w.
struct Sums {
  int width, height;
  std::vector<glm::vec4> values;
};

// Convolves with a weight that depends on the cosine between two directions. Every texel counts, so even a sun of one
// texel blurs smoothly. The weights are the same all along a row.
template <class Weight>
Sums convolve(const Panorama& source, const Weight& weight_at) {
  const int width = source.width, height = source.height;
  // Each row twice over, so that no run has to wrap.
  std::vector<glm::vec4> texels;
  std::vector<float> sines, cosines, turns;
  for (int y = 0; y < height; ++y) {
    const float down = pi * (static_cast<float>(y) + 0.5f) / static_cast<float>(height);
    sines.push_back(std::sin(down));
    cosines.push_back(std::cos(down));
    for (int x = 0; x < 2 * width; ++x)
      texels.push_back(glm::vec4(source.at(x % width, y), 1) * (sines[y] / static_cast<float>(width * height)));
  }
  for (int x = 0; x < width; ++x) turns.push_back(std::cos(2 * pi * static_cast<float>(x) / static_cast<float>(width)));

  Sums sums{width, height, std::vector(source.texels.size(), glm::vec4(0))};
  parallel_for(height, [&](size_t y) {
    glm::vec4* out = &sums.values[y * width];
    for (size_t row = 0; row < sines.size(); ++row) {
      for (int shift = 0; shift < width; ++shift) {
        const float weight = weight_at(cosines[y] * cosines[row] + sines[y] * sines[row] * turns[shift]);
        const glm::vec4* in = &texels[2 * row * width + shift];
        for (int x = 0; weight > 0 && x < width; ++x) out[x] = to_vector(to_lanes(out[x]) + to_lanes(in[x]) * weight);
      }
    }
  });
  return sums;
}

// Adds the light to `total`, and returns the weight of each of its rows.
std::vector<float> accumulate(const Sums& sums, Panorama& total) {
  Panorama light(sums.width, sums.height), weights(1, sums.height);
  std::ranges::copy(sums.values, light.texels.begin());
  for (int y = 0; y < sums.height; ++y)
    weights.at(0, y) = glm::vec3(sums.values[static_cast<size_t>(y) * sums.width].w);
  std::ranges::transform(total.texels, resize(light, total.width, total.height).texels, total.texels.begin(),
                         std::plus());
  weights = resize(weights, total.width, total.height);
  std::vector<float> by_row;
  for (int y = 0; y < total.height; ++y) by_row.push_back(weights.at(0, y).x);
  return by_row;
}

Panorama black_layer() {
  Panorama layer(PrefilteredPanorama::width, PrefilteredPanorama::height);
  std::ranges::fill(layer.texels, glm::vec3(0));
  return layer;
}

Panorama divided(Panorama light, const std::vector<float>& row_weights) {
  for (size_t i = 0; i < light.texels.size(); ++i) light.texels[i] /= row_weights[i / light.width];
  return light;
}

// GGX's lobe, with its masking, for a surface seen head on (after Karis, "Real Shading in Unreal Engine 4", 2013). The
// narrow peak of a smooth one is summed from a fine copy of the panorama, and its long tail from a coarse one.
Panorama blur(const std::array<Panorama, 3>& levels, float roughness) {
  const float a2 = std::pow(roughness, 4.f);
  const auto lobe = [&](float cosine) {
    const float d = (1 - cosine) / 2 + (1 + cosine) / 2 * a2;
    return cosine > 0 ? cosine / (d * d * (cosine + std::sqrt(cosine * cosine * (1 - a2) + a2))) : 0;
  };
  const bool has_peak = roughness < 0.45f, is_sharp = roughness < 0.25f;
  const float inner = std::cos(is_sharp ? 0.12f : 0.3f), outer = std::cos(is_sharp ? 0.35f : 0.7f);
  const auto peak_share = [&](float cosine) { return has_peak ? glm::smoothstep(outer, inner, cosine) : 0; };

  Panorama blurred = black_layer();
  std::vector<float> weights =
      accumulate(convolve(levels[2], [&](float c) { return lobe(c) * (1 - peak_share(c)); }), blurred);
  if (has_peak) {
    const Sums peak =
        convolve(levels[is_sharp ? 0 : 1], [&](float c) { return c > outer ? lobe(c) * peak_share(c) : 0; });
    std::ranges::transform(weights, accumulate(peak, blurred), weights.begin(), std::plus());
  }
  return divided(std::move(blurred), weights);
}

Panorama irradiance(const Panorama& coarse) {
  Panorama light = black_layer();
  const std::vector<float> weights = accumulate(convolve(coarse, [](float cosine) { return cosine; }), light);
  return divided(std::move(light), weights);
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
    // One number picks the row and another the place in it, so that any regular pick of them is well spread.
    const glm::dvec2 u = lattice_point(i, count);
    const auto row = totals.begin() + (std::ranges::lower_bound(totals, u.x * totals.back()) - totals.begin()) /
                                          panorama.width * panorama.width;
    const double wanted = glm::mix(row == totals.begin() ? 0 : row[-1], row[panorama.width - 1], u.y);
    const auto texel = std::lower_bound(row, row + panorama.width - 1, wanted) - totals.begin();
    const glm::vec2 corner(texel % panorama.width, texel / panorama.width);
    out.light_directions.push_back(Panorama::direction_at((corner + 0.5f) / size));
  }
}

}  // namespace

PrefilteredPanorama prefilter(const Panorama& panorama) {
  std::array<Panorama, 3> levels;
  for (size_t i = 0; i < levels.size(); ++i)
    levels[i] =
        resize(i == 0 ? panorama : levels[0], PrefilteredPanorama::width >> i, PrefilteredPanorama::height >> i);
  PrefilteredPanorama out;
  constexpr int glossy_layers = PrefilteredPanorama::layer_count - 1;
  for (int layer = 1; layer <= glossy_layers; ++layer)
    out.layers.push_back(blur(levels, static_cast<float>(layer) / glossy_layers));
  out.layers.push_back(irradiance(levels[2]));
  find_lights(levels[0], out);
  return out;
}

}  // namespace farframe
