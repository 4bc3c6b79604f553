#pragma once

#include "renderer/draw/facet_table.h"
#include "renderer/scene/lanes.h"

namespace farframe {

// A batch of places on triangles, whose attributes are worked out several at a time. It is too large to copy about.
struct alignas(64) Fragments {
  static constexpr size_t capacity = 256;
  // Whole vectors are read and written past the last one.
  static constexpr size_t room = capacity + 16;
  using Column = std::array<float, room>;

  explicit Fragments(const FacetTable& facets) : table(facets) {}

  bool is_full() const { return count == capacity; }

  // Where the camera sees the triangle, at a place in the picture.
  void add_seen(uint32_t id, float x, float y) {
    ids[count] = id;
    values[position_attribute][0][count] = x;
    values[position_attribute][1][count++] = y;
  }
  void describe_seen();

  // Where a ray of this width meets the triangle.
  void add_hit(uint32_t id, const glm::vec3& position, const glm::vec3& direction, float width) {
    ids[count] = id;
    for (int axis = 0; axis < 3; ++axis) {
      values[position_attribute][axis][count] = position[axis];
      values[normal_attribute][axis][count] = direction[axis];
    }
    values[position_attribute][3][count++] = width;
  }
  void describe_hits();

  // The rest is for use once they are described.
  const FacetSource& source(size_t i) const { return table[drawables[i]]; }
  glm::vec4 value(size_t attribute, size_t i) const {
    const auto& parts = values[attribute];
    return to_vector(Lanes{parts[0][i], parts[1][i], parts[2][i], parts[3][i]});
  }
  Point point(size_t i) const {
    const FacetSource& from = source(i);
    Point point;
    point[position_attribute] = value(position_attribute, i);
    point[normal_attribute] = value(normal_attribute, i);
    for (size_t attribute = color_attribute; from.has_paint && attribute < surface_attribute_count; ++attribute) {
      if (uses_attribute(*from.look, attribute)) point[attribute] = value(attribute, i);
    }
    return point;
  }

  // By attribute and component. Normals and tangents are of unit length.
  std::array<std::array<Column, 4>, surface_attribute_count> values;
  std::array<uint32_t, room> ids, drawables;
  size_t count = 0;
  bool any_paint = false;
  const FacetTable& table;
};

// Calls use(pixel, fragments, index) for each pixel that shows a triangle, in a band with one sample to a pixel.
template <class Use>
void describe_pixels(const FacetTable& table, const Band& band, const Use& use) {
  Fragments fragments(table);
  std::array<uint32_t, Fragments::capacity> pixels;
  const auto flush = [&] {
    fragments.describe_seen();
    for (size_t i = 0; i < fragments.count; ++i) use(pixels[i], fragments, i);
    fragments.count = 0;
  };
  const uint32_t width = table.frame().list.view.width;
  for (int row = 0; row < band.rows; ++row) {
    for (int x = band.left; x < band.right; ++x) {
      const uint32_t id = band.ids[row * band.stride + x];
      if (id == 0) continue;
      pixels[fragments.count] = row * width + x;
      fragments.add_seen(id, static_cast<float>(x) + 0.5f, static_cast<float>(band.top + row) + 0.5f);
      if (fragments.is_full()) flush();
    }
  }
  flush();
}

// Calls use(layer, fragments, index) for each layer, at place_of(layer) within its pixel.
template <class PlaceOf, class Use>
void describe_layers(const FacetTable& table, const Band& band, std::span<const Layer> layers, const PlaceOf& place_of,
                     const Use& use) {
  Fragments fragments(table);
  const uint32_t width = table.frame().list.view.width;
  for (; !layers.empty(); layers = layers.subspan(std::exchange(fragments.count, 0))) {
    for (const Layer& layer : layers.first(std::min(layers.size(), Fragments::capacity))) {
      const uint32_t row = layer.pixel / width;
      const glm::vec2 place = glm::vec2(layer.pixel % width, band.top + row) + place_of(layer);
      fragments.add_seen(layer.id, place.x, place.y);
    }
    fragments.describe_seen();
    for (size_t i = 0; i < fragments.count; ++i) use(layers[i], fragments, i);
  }
}

}  // namespace farframe
