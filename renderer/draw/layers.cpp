#include "renderer/draw/layers.h"

#include <numeric>

#include "renderer/draw/fragments.h"
#include "renderer/draw/quads.h"

namespace farframe {
namespace {

// Calls `use` on each run of items that share a pixel.
template <class Item, class PixelOf, class Use>
void for_each_stack(std::span<Item> items, const PixelOf& pixel_of, const Use& use) {
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && pixel_of(items[end]) == pixel_of(items[begin])) ++end;
    use(items.subspan(begin, end - begin));
  }
}

// One layer for each triangle in each pixel, in order of pixel and then of id.
Buffer<Layer> joined_layers(const FacetTable& table, const Band& band) {
  std::vector<uint32_t> ends(static_cast<size_t>(band.rows) * table.frame().list.view.width + 1);
  for (const Layer& layer : band.layers) ++ends[layer.pixel + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Layer> sorted(band.layers.size()), joined;
  for (const Layer& layer : band.layers) sorted[ends[layer.pixel]++] = layer;
  joined.reserve(sorted.size());
  const auto pixel_of = [](const Layer& layer) { return layer.pixel; };
  for_each_stack(std::span(sorted), pixel_of, [&](std::span<Layer> stack) {
    std::ranges::sort(stack, {}, &Layer::id);
    const FacetSource* source = nullptr;
    unsigned taken = 0;
    for (size_t i = 0; i < stack.size();) {
      Layer layer = stack[i];
      for (; i < stack.size() && stack[i].id == layer.id; ++i) layer.mask |= stack[i].mask;
      if (!source || !source->holds(layer.id)) {
        source = &table.source_of(layer.id);
        taken = 0;
      }
      // The strokes of one line overlap at each joint, but cover a sample only once.
      if (source->surface->is_line) layer.mask &= ~taken;
      taken |= layer.mask;
      if (layer.mask != 0) joined.push_back(layer);
    }
  });
  return joined;
}

glm::vec2 middle_of(unsigned mask, int samples) {
  if (samples == 1) return glm::vec2(0.5f);
  const Split& split = Splits::for_samples().of((static_cast<int>(mask) & IntLanes{1, 2, 4, 8}) != 0);
  return {split.x[0], split.y[0]};
}

}  // namespace

void gather_layers(const FacetTable& table, const Band& band, GatheredBand& out) {
  struct Entry {
    float z;
    uint32_t id;
    Share share;
  };
  const DrawList& list = table.frame().list;
  const Buffer<Layer> layers = joined_layers(table, band);
  Buffer<Entry> entries;
  entries.reserve(layers.size());
  FragmentQueue queue(table, [&](uint32_t index, const Fragments& fragments, size_t i) {
    const Layer& layer = layers[index];
    const Surface& surface = *fragments.source(i).surface;
    const Point point = fragments.point(i);
    entries.push_back({surface.is_on_top ? INFINITY : point[position_attribute].z,
                       layer.id,
                       {layer.pixel, layer.mask, out.points.add(surface.look, point)}});
  });
  queue.add_layers(band, layers, [&](const Layer& layer) { return middle_of(layer.mask, list.samples); });
  queue.flush();
  out.layers.reserve(entries.size());
  const auto pixel_of = [](const Entry& entry) { return entry.share.pixel; };
  for_each_stack(std::span(entries), pixel_of, [&](std::span<Entry> stack) {
    std::ranges::sort(stack, {}, [](const Entry& entry) { return std::pair(entry.z, entry.id); });
    for (const Entry& entry : stack) out.layers.push_back(entry.share);
  });
}

}  // namespace farframe
