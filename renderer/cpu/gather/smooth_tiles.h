#pragma once

#include "renderer/cpu/gather/drawable_table.h"
#include "renderer/image/image.h"

namespace farframe {

// Four by four pixels of one smooth, plain surface, whose colours are blended from four points.
// Each of its samples shows the same triangle as one of those points, so no edge or thin part is lost.
struct Cell {
  static constexpr int side = 4;

  uint16_t column, row;  // In cells, within the band.
  uint32_t list;
  std::array<uint32_t, 4> points;  // Top left, top right, bottom left, bottom right.
};

// Adds their points, and returns them row by row.
Buffer<Cell> find_cells(const FacetTable& table, const Band& band, PointLists& points);

// `colors` is in the order of the cell's points, and `pixels` is the band's.
void fill_cell(const Cell& cell, const std::array<Pixel, 4>& colors, size_t width, std::span<Pixel> pixels);

}  // namespace farframe
