#pragma once

#include "renderer/plan/point_grid.h"

namespace farframe {

// Greys for a cloud's points, darker where their neighbours in the picture are nearer. It gives form to a cloud that
// has no normals or colours (Boucheny's eye-dome lighting, 2009).
struct EyeDome {
  // The grid's cells are `spacing` pixels wide, which is about the distance between points.
  EyeDome(const PointGrid& grid, const View& view, float spacing);

  // For a point in a cell, at this distance along the view axis.
  float shade_at(size_t cell, float distance) const;

  glm::vec2 corner;  // In cells.
  glm::ivec2 size;   // With a border of empty cells, which keeps every neighbour in range.
  float per_spacing;
  float cell_width;  // In view space, at a distance of 1 if in perspective.
  bool is_perspective;
  Buffer<float> nearest, shades;  // The distance of each cell's nearest point, and its shade.
};

}  // namespace farframe
