#include "renderer/gl/draw_order.h"

#include <map>
#include <span>
#include <unordered_map>

namespace farframe::gl {
namespace {

// So few cost little to draw one by one, and then the later of two coincident faces always wins, as on the CPU.
constexpr size_t most_left_in_order = 128;

// Fills `materials`, and returns the place there of each group's.
std::vector<uint32_t> share_materials(const Frame& frame, std::vector<const ShadingGroup*>& materials) {
  std::map<std::tuple<uint, bool, decltype(ShadingGroup::textures)>, uint32_t> latest;
  std::vector<uint32_t> places;
  for (const ShadingGroup& group : frame.groups) {
    const auto [entry, is_new] = latest.try_emplace({group.features, group.darkens_in_cavities(), group.textures});
    if (is_new || materials[entry->second]->material.textures != group.material.textures) {
      entry->second = static_cast<uint32_t>(materials.size());
      materials.push_back(&group);
    }
    places.push_back(entry->second);
  }
  return places;
}

// States, and then meshes, go in the order that they first appear.
void bring_together(const DrawList& list, std::span<DrawOrder::Entry> entries) {
  std::map<DrawState, size_t> state_ranks;
  std::unordered_map<const Mesh*, size_t> mesh_ranks;
  std::vector<std::pair<uint64_t, DrawOrder::Entry>> ranked;
  ranked.reserve(entries.size());
  for (const DrawOrder::Entry& entry : entries) {
    const size_t state = state_ranks.try_emplace(entry.state, state_ranks.size()).first->second;
    const size_t mesh =
        mesh_ranks.try_emplace(list.drawables[entry.drawable].mesh.get(), mesh_ranks.size()).first->second;
    ranked.emplace_back(state << 32 | mesh, entry);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& pair) { return pair.first; });
  std::ranges::transform(ranked, entries.begin(), [](const auto& pair) { return pair.second; });
}

}  // namespace

DrawOrder::DrawOrder(const Frame& frame) {
  const std::vector<uint32_t> material_of_group = share_materials(frame, materials);
  for (const Step& step : frame.list.steps) {
    const bool tests_depth = step.kind == Step::Kind::nearest;
    for (size_t i = step.begin; i < step.end; ++i) {
      const Drawable& drawable = frame.list.drawables[i];
      const bool shows_biased_side = tests_depth && drawable.biased != drawable.culled;
      entries.push_back(
          {static_cast<uint32_t>(i),
           {material_of_group[frame.surfaces[i].group], drawable.culled,
            shows_biased_side ? drawable.biased : Winding::none, tests_depth, !drawable.mesh->indices.empty()}});
    }
    if (const size_t count = step.end - step.begin; tests_depth && count > most_left_in_order)
      bring_together(frame.list, std::span(entries).last(count));
  }
}

}  // namespace farframe::gl
