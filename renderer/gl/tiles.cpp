#include "renderer/gl/tiles.h"

namespace farframe::gl {

std::vector<TileAreas> lay_tiles(const Frame& frame) {
  // A full HD picture is one tile, and takes about 140 MB with four samples.
  const glm::ivec2 largest(2048, 1088), whole(frame.list.view.width, frame.list.view.height);
  int margin = 0;
  for (int i = 0; frame.cavities.cell_size > 0 && i < frame.cavities.pixel_pairs; ++i)
    margin = std::max({margin, std::abs(frame.cavities.pairs[i].x), std::abs(frame.cavities.pairs[i].y)});
  const glm::ivec2 step = mix(largest - 2 * margin, whole, lessThanEqual(whole, largest));

  std::vector<TileAreas> tiles;
  for (glm::ivec2 corner(0); corner.y < whole.y; corner.y += step.y) {
    for (corner.x = 0; corner.x < whole.x; corner.x += step.x) {
      const glm::ivec2 start = max(corner - margin, 0), end = min(corner + step + margin, whole);
      tiles.push_back({{start, end - start}, {corner, min(step, whole - corner)}});
    }
  }
  return tiles;
}

}  // namespace farframe::gl
