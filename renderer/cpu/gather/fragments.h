#pragma once

#include "base/simd/lanes.h"
#include "renderer/cpu/gather/drawable_table.h"

namespace farframe {

// A batch of places on triangles, whose attributes are interpolated with one fragment to a lane. Finding kept only an
// id, so each triangle is fetched again and met by the ray through the place. That gives a position, and from it the
// barycentric weights that blend the corners' normals, colours and UVs. How the weights change from one pixel to the
// next gives a UV's footprint, which picks the mipmap level (Burns and Hunt, "The Visibility Buffer", 2013).
// `values` holds the places going in and the attributes coming out. It is too large to copy about.
struct alignas(64) Fragments {
  static constexpr size_t capacity = 256;
  // Whole vectors are read and written past the last one.
  static constexpr size_t room = capacity + 16;
  using Column = std::array<float, room>;

  explicit Fragments(const DrawableTable& table) : table(table) {}

  // Where the camera sees the triangle, at a place in the picture.
  void set_seen(size_t i, uint32_t id, float x, float y) {
    ids[i] = id;
    values[position_attribute][0][i] = x;
    values[position_attribute][1][i] = y;
  }
  void add_seen(uint32_t id, float x, float y) { set_seen(count++, id, x, y); }
  void interpolate_seen();

  // Where a ray of this width meets the triangle.
  void add_hit(uint32_t id, const glm::vec3& position, const glm::vec3& direction, float width) {
    ids[count] = id;
    for (int axis = 0; axis < 3; ++axis) {
      values[position_attribute][axis][count] = position[axis];
      values[normal_attribute][axis][count] = direction[axis];
    }
    values[position_attribute][3][count++] = width;
  }
  void interpolate_hits();

  // The rest is for use once they are interpolated.
  const DrawableRecord& record(size_t i) const { return table[drawables[i]]; }
  // Replaces the list's points. The fragments must all be of its group.
  void copy_to(PointList& list) const;
  glm::vec4 value(size_t attribute, size_t i) const {
    const auto& parts = values[attribute];
    return to_vector(Lanes{parts[0][i], parts[1][i], parts[2][i], parts[3][i]});
  }
  Point point(size_t i) const {
    const DrawableRecord& from = record(i);
    Point point;
    point[position_attribute] = value(position_attribute, i);
    point[normal_attribute] = value(normal_attribute, i);
    for (size_t attribute = color_attribute; from.has_colors_or_uvs && attribute < surface_attribute_count;
         ++attribute) {
      if (uses_attribute(*from.group, attribute)) point[attribute] = value(attribute, i);
    }
    return point;
  }

  // By attribute and component. Normals and tangents are of unit length.
  std::array<std::array<Column, 4>, surface_attribute_count> values;
  std::array<uint32_t, room> ids, drawables;
  size_t count = 0;
  bool any_colors_or_uvs = false;
  const DrawableTable& table;
};

// Takes places that the camera sees, each with a tag. A batch at a time, it calls use(tag, fragments, index).
template <class Use>
class FragmentQueue {
 public:
  FragmentQueue(const DrawableTable& table, Use use) : fragments_(table), use_(std::move(use)) {}

  void add(uint32_t tag, uint32_t id, const glm::vec2& place) {
    tags_[fragments_.count] = tag;
    fragments_.add_seen(id, place.x, place.y);
    if (fragments_.count == Fragments::capacity) flush();
  }

  // Each pixel that shows a triangle, in a band with one sample to a pixel. The tag is the pixel.
  void add_pixels(const Band& band) {
    const uint32_t width = fragments_.table.frame().list.view.width;
    for (int row = 0; row < band.rows; ++row) {
      const uint32_t* ids = &band.ids[row * band.stride];
      for (int x = band.left; x < band.right; ++x) {
        if (ids[x] != 0) add(row * width + x, ids[x], glm::vec2(x, band.top + row) + 0.5f);
      }
    }
  }

  void flush() {
    fragments_.interpolate_seen();
    for (size_t i = 0, count = fragments_.count; i < count; ++i) use_(tags_[i], fragments_, i);
    fragments_.count = 0;
  }

 private:
  Fragments fragments_;
  std::array<uint32_t, Fragments::capacity> tags_;
  Use use_;
};

}  // namespace farframe
