#include "renderer/cpu/compose/measure.h"

#include "renderer/cpu/gather/fragments.h"
#include "renderer/cpu/shade/shader.h"

namespace farframe {

bool measure_band(const DrawableTable& table, const Band& band, SurfaceMaps& maps) {
  if (band.ids.empty()) return false;
  const View& view = table.frame().list.view;
  const glm::mat3 to_world = transpose(glm::dmat3(view.from_world)) * view.unit;
  const size_t start = static_cast<size_t>(band.top) * view.width;
  bool is_any_hit = false;
  const auto depth_of = [&](const Fragments& fragments, size_t i) {
    return static_cast<float>(-fragments.values[position_attribute][2][i] * view.unit);
  };
  const auto store = [&](uint32_t pixel, const Fragments& fragments, size_t i) {
    is_any_hit = true;
    maps.is_hit[start + pixel] = 1;
    maps.depths[start + pixel] = depth_of(fragments, i);
    maps.ids[start + pixel] = fragments.record(i).surface->id;
    if (maps.normals.empty()) return;
    // At an outline a smooth normal can lean past the edge. It is stood back up, not turned over.
    const glm::vec3 normal = fragments.value(normal_attribute, i), position = fragments.value(position_attribute, i),
                    away = view.perspective ? normalize(position) : glm::vec3(0, 0, -1);
    maps.normals[start + pixel] = to_world * normalize(normal - away * std::max(0.f, dot(normal, away) + 1e-5f));
  };
  FragmentQueue solids(table, store);
  solids.add_pixels(band);
  solids.flush();

  Buffer<Layer> layers = band.layers;
  std::ranges::sort(layers, {}, &Layer::id);
  FragmentQueue see_through(table, [&](uint32_t index, const Fragments& fragments, size_t i) {
    const Layer& layer = layers[index];
    const DrawableRecord& record = fragments.record(i);
    const size_t pixel = start + layer.pixel;
    const bool is_behind = maps.is_hit[pixel] && depth_of(fragments, i) > maps.depths[pixel];
    if (record.surface->is_measured && (!is_behind || record.surface->is_on_top) &&
        !(color_at(table.frame(), record.surface->group, fragments.point(i)).a < 0.5f / 255))
      store(layer.pixel, fragments, i);
  });
  for (uint32_t i = 0; i < layers.size(); ++i)
    see_through.add(i, layers[i].id, band.corner_of(layers[i].pixel, view.width) + 0.5f);
  see_through.flush();
  return is_any_hit;
}

}  // namespace farframe
