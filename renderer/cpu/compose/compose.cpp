#include "renderer/cpu/compose/compose.h"

#include <bit>

#include "renderer/cpu/compose/line_pixels.h"
#include "renderer/cpu/gather/fragments.h"
#include "renderer/cpu/shade/shader.h"
#include "renderer/image/compositing.h"

namespace farframe {
namespace {

// For what the shader gives an opaque surface, which is from 0 to 1 already.
[[gnu::always_inline]] inline uint32_t opaque_pixel(const glm::vec4& color, const SrgbTables& tables) {
  const auto steps = std::bit_cast<std::array<uint16_t, 8>>(__builtin_convertvector(to_lanes(color) * 65535, IntLanes));
  return 0xff000000 | tables.encode(steps[0]) | tables.encode(steps[2]) << 8 | tables.encode(steps[4]) << 16;
}

[[gnu::always_inline]] inline Pixel pixel_of(const GatheredBand& band, PointLists::Place point,
                                             const SrgbTables& tables) {
  return std::bit_cast<Pixel>(opaque_pixel(band.points.shaded(point), tables));
}

void spread_blocks(const SrgbTables& tables, const GatheredBand& band, size_t width, std::span<Pixel> pixels) {
  for (const MergedFragment& fragment : band.solids) {
    const Pixel color = pixel_of(band, fragment.point, tables);
    // A pixel that is left out writes one of the others again, which costs less than a branch.
    const size_t places[] = {0, 1, width, width + 1}, any = places[std::countr_zero(fragment.mask)];
    for (size_t i = 0; i < 4; ++i) pixels[fragment.pixel + ((fragment.mask >> i & 1) != 0 ? places[i] : any)] = color;
  }
}

// A batch at a time, so that its points never leave the nearest cache.
void draw_whole_pixels(const DrawableTable& table, const Band& band, const WholePixels& wholes,
                       std::span<Pixel> pixels) {
  const Frame& frame = table.frame();
  const SrgbTables& tables = srgb_tables();
  const bool are_blocks = is_shaded_in_blocks(frame, frame.groups[wholes.group]);
  const size_t width = frame.list.view.width;
  const float middle = are_blocks ? 1 : 0.5f, top = static_cast<float>(band.top) + middle;
  Fragments fragments(table);
  PointList list{wholes.group};
  for (size_t first = 0; first < wholes.pixels.size(); first += Fragments::capacity) {
    const std::span batch(&wholes.pixels[first], std::min(Fragments::capacity, wholes.pixels.size() - first));
    for (size_t i = 0; i < batch.size(); ++i)
      fragments.set_seen(i, batch[i].id, static_cast<float>(batch[i].x) + middle,
                         static_cast<float>(batch[i].row) + top);
    fragments.count = batch.size();
    fragments.interpolate_seen();
    fragments.copy_to(list);
    shade(list, frame);
    const glm::vec4* color = list.shaded.data();
    for (const WholePixel whole : batch) {
      const uint32_t pixel = opaque_pixel(*color++, tables);
      Pixel* out = &pixels[whole.row * width + whole.x];
      std::memcpy(out, &pixel, sizeof pixel);
      if (!are_blocks) continue;
      const uint64_t pair = uint64_t{pixel} << 32 | pixel;
      std::memcpy(out, &pair, sizeof pair);
      std::memcpy(out + width, &pair, sizeof pair);
    }
  }
}

// Pixels whose samples differ, and those under layers. Any other solid pixel has been written already.
void blend_fragments(const Frame& frame, const Band& band, const GatheredBand& gathered,
                     std::span<const glm::vec4> backdrop, std::span<Pixel> pixels) {
  const SrgbTables& tables = srgb_tables();
  const glm::vec4 background = background_of(frame.scene.settings);
  const uint32_t width = frame.list.view.width, samples = frame.list.samples, whole = (1u << samples) - 1;
  const MergedFragment *solid = gathered.solids.data(), *const solids_end =
                                                            solid + (frame.is_coarse ? 0 : gathered.solids.size());
  const MergedFragment *layer = gathered.layers.data(), *const layers_end = layer + gathered.layers.size();
  while (solid != solids_end || layer != layers_end) {
    const uint32_t next_solid = solid != solids_end ? solid->pixel : UINT32_MAX;
    const uint32_t next_layer = layer != layers_end ? layer->pixel : UINT32_MAX;
    if (next_solid < next_layer && solid->mask == whole) {
      pixels[next_solid] = pixel_of(gathered, solid++->point, tables);
      continue;
    }
    const uint32_t pixel = std::min(next_solid, next_layer);
    glm::vec4 behind = backdrop.empty() ? background : backdrop[pixel];
    if (next_layer < next_solid && band.ids[pixel / width * band.stride + size_t{pixel % width} * samples] != 0) {
      const Pixel written = pixels[pixel];
      behind = glm::vec4(tables.to_linear[written.r], tables.to_linear[written.g], tables.to_linear[written.b], 65535) /
               65535.f;
    }
    std::array<glm::vec4, 4> colors;
    colors.fill(behind);
    unsigned line_mask = 0;
    const auto lay_down = [&](const MergedFragment*& fragment, const MergedFragment* end) {
      for (; fragment != end && fragment->pixel == pixel; ++fragment) {
        if (frame.list.has_strokes && frame.groups[gathered.points.group_of(fragment->point)].is_of_lines)
          line_mask |= fragment->mask;
        for (unsigned mask = fragment->mask; mask != 0; mask &= mask - 1) {
          glm::vec4& color = colors[std::countr_zero(mask)];
          color = over(gathered.points.shaded(fragment->point), color);
        }
      }
    };
    lay_down(solid, solids_end);
    lay_down(layer, layers_end);
    pixels[pixel] = to_pixel(samples == 1     ? colors[0]
                             : line_mask != 0 ? blend_line_samples(colors, line_mask)
                                              : (colors[0] + colors[1] + colors[2] + colors[3]) * 0.25f,
                             tables);
  }
}

}  // namespace

bool compose(const DrawableTable& table, const Band& band, GatheredBand& gathered, std::span<const glm::vec4> backdrop,
             std::span<Pixel> pixels) {
  const Frame& frame = table.frame();
  const SrgbTables& tables = srgb_tables();
  const size_t width = frame.list.view.width;
  std::fill_n(pixels.begin(), width, to_pixel(background_of(frame.scene.settings), tables));
  for (size_t row = width; row < pixels.size(); row += width) std::copy_n(pixels.data(), width, &pixels[row]);
  std::ranges::transform(backdrop, pixels.begin(), [&](const glm::vec4& color) { return to_pixel(color, tables); });

  bool shows_anything = !gathered.wholes.empty();
  for (const WholePixels& wholes : gathered.wholes) draw_whole_pixels(table, band, wholes, pixels);
  for (PointList& list : gathered.points.lists()) {
    shade(list, frame);
    shows_anything |= std::ranges::any_of(list.shaded, [](const glm::vec4& color) { return color.a > 0; });
  }
  if (frame.is_coarse) spread_blocks(tables, gathered, width, pixels);
  blend_fragments(frame, band, gathered, backdrop, pixels);
  return shows_anything;
}

}  // namespace farframe
