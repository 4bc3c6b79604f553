#include <numeric>

#include "renderer/cpu/gather/fragment_merger.h"
#include "renderer/cpu/gather/gather.h"
#include "renderer/cpu/gather/twin_faces.h"

namespace farframe {
namespace {

// Calls `use` on each run of items that share a pixel.
template <class Item, class Use>
void for_each_stack(std::span<Item> items, const Use& use) {
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && items[end].pixel == items[begin].pixel) ++end;
    use(items.subspan(begin, end - begin));
  }
}

// One layer for each triangle in each pixel, in order of pixel and then of id.
Buffer<Layer> joined_layers(const DrawableTable& table, const Band& band) {
  std::vector<uint32_t> ends(static_cast<size_t>(band.rows) * table.frame().list.view.width + 1);
  for (const Layer& layer : band.layers) ++ends[layer.pixel + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Layer> sorted(band.layers.size()), joined;
  for (const Layer& layer : band.layers) sorted[ends[layer.pixel]++] = layer;
  joined.reserve(sorted.size());
  for_each_stack(std::span(sorted), [&](std::span<Layer> stack) {
    std::ranges::sort(stack, {}, &Layer::id);
    const DrawableRecord* record = nullptr;
    unsigned taken = 0;
    for (size_t i = 0; i < stack.size();) {
      Layer layer = stack[i];
      for (; i < stack.size() && stack[i].id == layer.id; ++i) layer.mask |= stack[i].mask;
      if (!record || !record->holds(layer.id)) {
        record = &table.record_of(layer.id);
        taken = 0;
      }
      // The strokes of one line overlap at each joint, but cover a sample only once.
      if (const auto& strokes = record->drawable->strokes; strokes && strokes->are_lines()) layer.mask &= ~taken;
      taken |= layer.mask;
      if (layer.mask != 0) joined.push_back(layer);
    }
  });
  return joined;
}

// Layers of one drawable that lie side by side in a pixel are merged, so a dense mesh has one point a sheet.
Buffer<MergedFragment> merge_layers(const DrawableTable& table, const Band& band, std::span<const Layer> layers,
                                    PointLists& points) {
  const DrawList& list = table.frame().list;
  const CoverageTable& coverages = list.samples == 1 ? CoverageTable::for_centres() : CoverageTable::for_samples();
  Buffer<MergedFragment> merged;
  merged.reserve(layers.size());
  FragmentMerger merger(table, points, merged);
  FragmentMerger::Counts counts;
  for (size_t i = 0; i < layers.size();) {
    const uint32_t pixel = layers[i].pixel;
    const glm::vec2 corner = band.corner_of(pixel, list.view.width);
    const DrawableRecord& record = table.record_of(layers[i].id);
    IntLanes ids{};
    for (unsigned taken = 0;
         i < layers.size() && layers[i].pixel == pixel && record.holds(layers[i].id) && (taken & layers[i].mask) == 0;
         ++i) {
      ids |= lanes_in(layers[i].mask) & static_cast<int>(layers[i].id);
      taken |= layers[i].mask;
    }
    merger.add(counts, coverages.of(ids), std::bit_cast<std::array<uint32_t, 4>>(ids).data(), pixel, corner.x,
               corner.y);
  }
  merger.flush(counts);
  return merged;
}

// Returns the pixels, in order, where two fragments of a sample lie at about the same depth.
std::vector<uint32_t> sort_back_to_front(const View& view, std::span<MergedFragment> merged, PointLists& points) {
  std::vector<uint32_t> ties;
  std::vector<std::pair<float, uint32_t>> order;
  Buffer<MergedFragment> unsorted;
  for_each_stack(merged, [&](std::span<MergedFragment> stack) {
    if (stack.size() == 1) return;
    unsorted.assign(stack.begin(), stack.end());
    order.clear();
    for (const MergedFragment& fragment : stack) {
      const float z = points.lists()[fragment.point.list].attributes[position_attribute][fragment.point.index].z;
      order.emplace_back(z, order.size());
    }
    std::ranges::sort(order);
    for (size_t i = 0; i < stack.size(); ++i) stack[i] = unsorted[order[i].second];
    for (size_t i = 1; i < stack.size(); ++i) {
      if (!are_level(view, order[i - 1].first, order[i].first) || (stack[i - 1].mask & stack[i].mask) == 0) continue;
      ties.push_back(stack[0].pixel);
      break;
    }
  });
  return ties;
}

}  // namespace

void gather_layers(const DrawableTable& table, const Band& band, GatheredBand& out) {
  Buffer<Layer> layers = joined_layers(table, band);
  // Those on top have the last ids, and cover the rest in that order.
  const Frame& frame = table.frame();
  const Step& last = frame.list.steps.back();
  const uint32_t first_on_top =
      last.kind == Step::Kind::cover_layers ? frame.list.drawables[last.begin].first_id : UINT32_MAX;
  const auto on_top =
      std::ranges::stable_partition(layers, [&](const Layer& layer) { return layer.id < first_on_top; });
  std::span<Layer> below(layers.begin(), on_top.begin());
  Buffer<MergedFragment> sorted = merge_layers(table, band, below, out.points);
  // Faces that are stored twice are rare, so they are looked for only where the depths hint at them.
  if (hide_back_faces(frame.list, band, sort_back_to_front(frame.list.view, sorted, out.points), below)) {
    below = {below.begin(), std::ranges::remove_if(below, [](const Layer& layer) { return layer.mask == 0; }).begin()};
    sorted = merge_layers(table, band, below, out.points);
    sort_back_to_front(frame.list.view, sorted, out.points);
  }
  const Buffer<MergedFragment> covering = merge_layers(table, band, on_top, out.points);
  out.layers.resize(sorted.size() + covering.size());
  std::ranges::merge(sorted, covering, out.layers.begin(),
                     [](const MergedFragment& a, const MergedFragment& b) { return a.pixel < b.pixel; });
}

}  // namespace farframe
