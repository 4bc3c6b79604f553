#include "renderer/cpu/compose/compose.h"

#include <bit>

#include "renderer/image/compositing.h"

namespace farframe {
namespace {

// For a point of an opaque surface.
[[gnu::always_inline]] inline Pixel pixel_of(const GatheredBand& band, PointLists::Place point,
                                             const SrgbTables& tables) {
  return straight_to_pixel(to_lanes(band.points.shaded(point)), tables);
}

void fill_tiles(const SrgbTables& tables, const GatheredBand& band, size_t width, std::span<Pixel> pixels) {
  for (const SmoothTile& tile : band.tiles) {
    const auto color = [&](size_t i) { return pixel_of(band, {tile.list, tile.points[i]}, tables); };
    fill_tile(tile, {color(0), color(1), color(2), color(3)}, width, pixels);
  }
}

void spread_blocks(const SrgbTables& tables, const GatheredBand& band, size_t width, std::span<Pixel> pixels) {
  for (const MergedFragment& fragment : band.solids) {
    const Pixel color = pixel_of(band, fragment.point, tables);
    // A pixel that is left out writes one of the others again, which costs less than a branch.
    const size_t places[] = {0, 1, width, width + 1}, any = places[std::countr_zero(fragment.mask)];
    for (size_t i = 0; i < 4; ++i) pixels[fragment.pixel + ((fragment.mask >> i & 1) != 0 ? places[i] : any)] = color;
  }
}

}  // namespace

void compose(const Frame& frame, const GatheredBand& band, std::span<const glm::vec4> backdrop,
             std::span<Pixel> pixels) {
  const SrgbTables& tables = srgb_tables();
  const glm::vec4 background = background_of(frame.scene.settings);
  const size_t width = frame.list.view.width;
  std::fill_n(pixels.begin(), width, to_pixel(background, tables));
  for (size_t row = width; row < pixels.size(); row += width) std::copy_n(pixels.data(), width, &pixels[row]);
  std::ranges::transform(backdrop, pixels.begin(), [&](const glm::vec4& color) { return to_pixel(color, tables); });

  fill_tiles(tables, band, width, pixels);
  if (frame.is_coarse) return spread_blocks(tables, band, width, pixels);

  const int samples = frame.list.samples;
  const unsigned whole = (1u << samples) - 1;
  const MergedFragment *solid = band.solids.data(), *const solids_end = solid + band.solids.size();
  const MergedFragment *layer = band.layers.data(), *const layers_end = layer + band.layers.size();
  while (solid != solids_end || layer != layers_end) {
    const uint32_t next_solid = solid != solids_end ? solid->pixel : UINT32_MAX;
    const uint32_t next_layer = layer != layers_end ? layer->pixel : UINT32_MAX;
    if (next_solid < next_layer && solid->mask == whole) {
      pixels[next_solid] = pixel_of(band, solid++->point, tables);
      continue;
    }
    const uint32_t pixel = std::min(next_solid, next_layer);
    std::array<glm::vec4, 4> colors;
    colors.fill(backdrop.empty() ? background : backdrop[pixel]);
    const auto lay_down = [&](const MergedFragment*& fragment, const MergedFragment* end) {
      for (; fragment != end && fragment->pixel == pixel; ++fragment) {
        for (unsigned mask = fragment->mask; mask != 0; mask &= mask - 1) {
          glm::vec4& color = colors[std::countr_zero(mask)];
          color = over(band.points.shaded(fragment->point), color);
        }
      }
    };
    lay_down(solid, solids_end);
    lay_down(layer, layers_end);
    pixels[pixel] =
        to_pixel(samples == 1 ? colors[0] : (colors[0] + colors[1] + colors[2] + colors[3]) * 0.25f, tables);
  }
}

}  // namespace farframe
