#pragma once

#include "renderer/cpu/gather/drawable_table.h"
#include "renderer/image/image.h"

namespace farframe {

// Four by four pixels of one smooth, plain surface, whose colours are blended from four points.
// Each of its samples shows the same triangle as one of those points, so no edge or thin part is lost.
struct SmoothTile {
  static constexpr int side = 4;

  uint16_t column, row;  // In tiles, within the band.
  uint32_t list;
  std::array<uint32_t, 4> points;  // Top left, top right, bottom left, bottom right.
};

// Adds their points, and returns them row by row.
Buffer<SmoothTile> find_smooth_tiles(const DrawableTable& table, const Band& band, PointLists& points);

// `colors` is in the order of the tile's points, and `pixels` is the band's.
void fill_tile(const SmoothTile& tile, const std::array<Pixel, 4>& colors, size_t width, std::span<Pixel> pixels);

}  // namespace farframe
