#include "renderer/draw/measure.h"

#include "renderer/draw/facet.h"

namespace farframe {

bool measure_band(const Frame& frame, const Smoothing& smoothing, const Band& band, SurfaceMaps& maps) {
  if (band.ids.empty()) return false;
  const View& view = frame.list.view;
  const glm::mat3 to_world = transpose(glm::dmat3(view.from_world)) * view.unit;
  const Sightlines sightlines(view);
  FacetCache facets(frame, smoothing);
  bool is_any_hit = false;
  const auto record = [&](uint32_t id, int x, int y, bool is_layer) {
    const Facet& facet = facets.get(id);
    Point point;
    facet.evaluate(sightlines, Lanes{static_cast<float>(x) + 0.5f, static_cast<float>(y) + 0.5f}, point);
    const size_t pixel = static_cast<size_t>(y) * view.width + x;
    const glm::vec3 position = point[position_attribute];
    const auto depth = static_cast<float>(-position.z * view.unit);
    const bool is_behind = maps.is_hit[pixel] && depth > maps.depths[pixel] && !facet.source->surface->is_on_top;
    if (is_layer && (is_behind || facet.alpha(point) < 0.5f / 255)) return;
    is_any_hit = true;
    maps.is_hit[pixel] = 1;
    maps.depths[pixel] = depth;
    maps.ids[pixel] = facet.source->surface->id;
    if (maps.normals.empty()) return;
    // At an outline a smooth normal can lean past the edge. It is stood back up, not turned over.
    const glm::vec3 normal = point[normal_attribute],
                    away = view.perspective ? normalize(position) : glm::vec3(0, 0, -1);
    maps.normals[pixel] = to_world * normalize(normal - away * std::max(0.f, dot(normal, away) + 1e-5f));
  };

  for (int row = 0; row < band.rows; ++row) {
    for (int x = band.left; x < band.right; ++x) {
      if (const uint32_t id = band.ids[row * band.stride + x]) record(id, x, band.top + row, false);
    }
  }
  Buffer<Layer> layers = band.layers;
  std::ranges::sort(layers, {}, &Layer::id);
  for (const Layer& layer : layers)
    record(layer.id, layer.pixel % view.width, band.top + layer.pixel / view.width, true);
  return is_any_hit;
}

}  // namespace farframe
