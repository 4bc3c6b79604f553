#pragma once

#include "renderer/cpu/gather/drawable_table.h"
#include "renderer/image/image.h"

namespace farframe {

// Four by four pixels of one smooth surface with no texture or vertex colours. Only the corners are shaded, and the
// pixels are blended from them. Tiles share their corners, so a large area costs one point for sixteen pixels.
//
//     A . . . B      A is the tile's first pixel. B, C and D are the first of the tiles beside and below it, but at
//     . . . .        the foot of a band C and D move up a row, so that a band needs nothing from the next.
//     . . . .        Every sample must show the triangle at A, B, C or D, so no edge or thin part is lost. The
//     . . . .        corners must be close in depth, and their normals too close for a highlight to hide between.
//     C       D
struct SmoothTile {
  static constexpr int side = 4;

  uint16_t column, row;  // In tiles, within the band.
  uint32_t list;
  std::array<uint32_t, 4> points;  // Top left, top right, bottom left, bottom right.
};

// Finds candidates by their ids alone, interpolates their corners, and keeps those that prove smooth. Adds their
// points, and returns them row by row.
Buffer<SmoothTile> find_smooth_tiles(const DrawableTable& table, const Band& band, PointLists& points);

// `colors` is in the order of the tile's points, and `pixels` is the band's.
void fill_tile(const SmoothTile& tile, const std::array<Pixel, 4>& colors, size_t width, std::span<Pixel> pixels);

}  // namespace farframe
