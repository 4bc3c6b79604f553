#include "renderer/draw/compose.h"

#include <bit>
#include <cmath>

#include "renderer/image/srgb.h"

namespace farframe {
namespace {

glm::vec4 over(const glm::vec4& front, const glm::vec4& back) {
  return front + back * (1 - front.a);
}

Pixel to_pixel(const SrgbTables& tables, const glm::vec4& color) {
  if (!(color.a >= 0.5f / 255)) return {};
  const float scale = 65535 / color.a;
  const auto channel = [&](float value) {
    return tables.encode(static_cast<uint32_t>(std::min(65535.f, std::max(0.f, value * scale))));
  };
  return {channel(color.r), channel(color.g), channel(color.b),
          static_cast<uint8_t>(std::lrint(std::min(color.a, 1.f) * 255))};
}

}  // namespace

glm::vec4 background_of(const Settings& settings) {
  const glm::vec4 color(glm::vec3(settings.background) * settings.background.a, settings.background.a);
  return settings.output.format == ImageFormat::jpeg ? over(color, glm::vec4(1)) : color;
}

Pixel to_pixel(const glm::vec4& color) {
  return to_pixel(srgb_tables(), color);
}

void compose(const GatheredBand& band, int samples, const glm::vec4& background, std::span<const glm::vec4> backdrop,
             std::span<Pixel> pixels) {
  const SrgbTables& tables = srgb_tables();
  std::ranges::fill(pixels, to_pixel(tables, background));
  std::ranges::transform(backdrop, pixels.begin(), [&](const glm::vec4& color) { return to_pixel(tables, color); });

  const unsigned whole = (1u << samples) - 1;
  const Share *solid = band.solids.data(), *const solids_end = solid + band.solids.size();
  const Share *layer = band.layers.data(), *const layers_end = layer + band.layers.size();
  while (solid != solids_end || layer != layers_end) {
    const uint32_t next_solid = solid != solids_end ? solid->pixel : UINT32_MAX;
    const uint32_t next_layer = layer != layers_end ? layer->pixel : UINT32_MAX;
    if (next_solid < next_layer && solid->mask == whole) {
      pixels[next_solid] = to_pixel(tables, band.points.shaded(solid++->point));
      continue;
    }
    const uint32_t pixel = std::min(next_solid, next_layer);
    std::array<glm::vec4, 4> colors;
    colors.fill(backdrop.empty() ? background : backdrop[pixel]);
    const auto lay_down = [&](const Share*& share, const Share* end) {
      for (; share != end && share->pixel == pixel; ++share) {
        for (unsigned mask = share->mask; mask != 0; mask &= mask - 1) {
          glm::vec4& color = colors[std::countr_zero(mask)];
          color = over(band.points.shaded(share->point), color);
        }
      }
    };
    lay_down(solid, solids_end);
    lay_down(layer, layers_end);
    pixels[pixel] =
        to_pixel(tables, samples == 1 ? colors[0] : (colors[0] + colors[1] + colors[2] + colors[3]) * 0.25f);
  }
}

}  // namespace farframe
