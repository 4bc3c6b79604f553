#pragma once

#include "renderer/plan/point_grid.h"

namespace farframe {

// Greys for a cloud's points, darker where their neighbours in the picture are nearer. It gives form to a cloud that
// has no normals or colours (Boucheny's eye-dome lighting, 2009).
class EyeDome {
 public:
  // The grid's cells are `spacing` pixels wide, which is about the distance between points.
  EyeDome(const PointGrid& grid, const View& view, float spacing);

  // For one of the cloud's points, by its place in the picture and its distance along the view axis.
  float shade(const glm::vec2& place, float distance) const {
    const glm::ivec2 at = clamp(place * per_spacing_ - corner_, glm::vec2(1), glm::vec2(size_ - 2));
    const size_t cell = static_cast<size_t>(at.y) * size_.x + at.x;
    // Points on the nearest surface share their cell's shade, or the grid would show.
    const bool is_level = std::abs(distance - nearest_[cell]) <= 5 * cell_width_at(distance);
    return is_level ? shades_[cell] : shade_behind(cell, distance);
  }

 private:
  float cell_width_at(float distance) const { return is_perspective_ ? cell_width_ * distance : cell_width_; }
  float shade_behind(size_t cell, float distance) const;

  glm::vec2 corner_;
  glm::ivec2 size_;  // With a border of empty cells, which keeps every neighbour in range.
  float per_spacing_, cell_width_;
  bool is_perspective_;
  Buffer<float> nearest_, shades_;
};

}  // namespace farframe
