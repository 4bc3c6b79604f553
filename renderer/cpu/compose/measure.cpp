#include "renderer/cpu/compose/measure.h"

#include "renderer/cpu/gather/fragments.h"
#include "renderer/cpu/shade/shader.h"

namespace farframe {
namespace {

// What the maps hold of one place.
struct Measured {
  float depth;
  uint32_t id;
  glm::vec3 normal;
};

// A see-through surface in a pixel, which counts unless the shader finds it wholly clear.
struct MeasuredLayer {
  Measured measured;
  size_t pixel;
  bool is_on_top;
  PointLists::Place point;
};

}  // namespace

bool measure_band(const DrawableTable& table, const Band& band, SurfaceMaps& maps) {
  if (band.ids.empty()) return false;
  const Frame& frame = table.frame();
  const View& view = frame.list.view;
  const glm::mat3 to_world = transpose(glm::dmat3(view.from_world)) * view.unit;
  const size_t start = static_cast<size_t>(band.top) * view.width;
  const auto measure = [&](const Fragments& fragments, size_t i) {
    Measured measured{static_cast<float>(-fragments.values[position_attribute][2][i] * view.unit),
                      fragments.record(i).surface->id, glm::vec3(0)};
    if (maps.normals.empty()) return measured;
    // At an outline a smooth normal can lean past the edge. It is stood back up, not turned over.
    const glm::vec3 normal = fragments.value(normal_attribute, i), position = fragments.value(position_attribute, i),
                    away = view.perspective ? normalize(position) : glm::vec3(0, 0, -1);
    measured.normal = to_world * normalize(normal - away * std::max(0.f, dot(normal, away) + 1e-5f));
    return measured;
  };
  bool is_any_hit = false;
  const auto store = [&](size_t pixel, const Measured& measured) {
    is_any_hit = true;
    maps.is_hit[pixel] = 1;
    maps.depths[pixel] = measured.depth;
    maps.ids[pixel] = measured.id;
    if (!maps.normals.empty()) maps.normals[pixel] = measured.normal;
  };
  FragmentQueue solids(table, [&](uint32_t pixel, const Fragments& fragments, size_t i) {
    store(start + pixel, measure(fragments, i));
  });
  solids.add_pixels(band);
  solids.flush();

  Buffer<Layer> layers = band.layers;
  std::ranges::sort(layers, {}, &Layer::id);
  constexpr size_t run = 8 * Fragments::capacity;
  for (size_t first = 0; first < layers.size(); first += run) {
    PointLists points(frame, run);
    std::vector<MeasuredLayer> found;
    FragmentQueue see_through(table, [&](uint32_t pixel, const Fragments& fragments, size_t i) {
      const Surface& surface = *fragments.record(i).surface;
      if (!surface.is_measured) return;
      found.push_back(
          {measure(fragments, i), start + pixel, surface.is_on_top, points.add(surface.group, fragments.point(i))});
    });
    for (const Layer& layer : std::span(layers).subspan(first, std::min(run, layers.size() - first)))
      see_through.add(layer.pixel, layer.id, band.corner_of(layer.pixel, view.width) + 0.5f);
    see_through.flush();
    for (PointList& list : points.lists()) shade(list, frame, ShaderOutput::color_and_opacity);
    for (const auto& [measured, pixel, is_on_top, point] : found) {
      const bool is_behind = maps.is_hit[pixel] && measured.depth > maps.depths[pixel];
      if ((!is_behind || is_on_top) && !(points.shaded(point).a < 0.5f / 255)) store(pixel, measured);
    }
  }
  return is_any_hit;
}

}  // namespace farframe
