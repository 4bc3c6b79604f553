#pragma once

#include "renderer/cpu/gather/gather.h"
#include "renderer/image/image.h"

namespace farframe {

// A picture's worth of values, in a border that keeps every neighbour and every whole vector in range.
template <class Value>
struct BorderedGrid {
  BorderedGrid(int width, int height, int border)
      // With an odd number of cache lines to a row, the rows do not all compete for the same few places in the cache.
      : width(width),
        height(height),
        border(border),
        stride(((width + 2 * border + 31) / 16 | 1) * 16),
        values(static_cast<size_t>(stride) * (height + 2 * border)) {}

  Value* row(int y) { return &values[(y + border) * stride + border]; }
  const Value* row(int y) const { return &values[(y + border) * stride + border]; }

  int width, height, border;
  ptrdiff_t stride;
  Buffer<Value> values;
};

// Runs the passes of renderer/shading/cavities.glsl.
struct CavityMap {
  struct Columns {
    int left = 0, right = 0;
  };

  explicit CavityMap(const Frame& frame);

  // Once its points are shaded. Any thread may add a band.
  void add(const DrawableTable& table, const Band& band, const GatheredBand& gathered);
  // Once every band has been added.
  void darken(Image& image);
  void clear_surroundings();

  const Frame& frame;
  std::vector<Columns> columns;  // Of each row, outside which it shows nothing.
  BorderedGrid<float> nearness;
  BorderedGrid<uint8_t> shares;  // How much of each pixel is to be darkened. They are set only within the columns.
  BorderedGrid<float> cell_nearness;
  BorderedGrid<float> cell_shades[2];
};

}  // namespace farframe
