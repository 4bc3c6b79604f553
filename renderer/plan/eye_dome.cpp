#include "renderer/plan/eye_dome.h"

#include <cmath>

#include "base/parallel.h"

namespace farframe {

Buffer<Color> eye_dome_shades(std::span<const glm::vec3> points, const View& view, float spacing) {
  // A border of cells keeps every neighbour in range.
  const glm::ivec2 size = glm::ivec2(glm::vec2(view.width, view.height) / spacing) + 3;
  const auto cell_of = [&](const glm::vec3& point) {
    const glm::vec2 at = view.project(point) / spacing + 1.f;
    const bool is_seen = -point.z > view.near && at.x >= 1 && at.y >= 1 && at.x < size.x - 1 && at.y < size.y - 1;
    return is_seen ? static_cast<ptrdiff_t>(at.y) * size.x + static_cast<ptrdiff_t>(at.x) : 0;
  };
  std::vector<float> nearest(static_cast<size_t>(size.x) * size.y, INFINITY);
  for (const glm::vec3& point : points) {
    if (const ptrdiff_t cell = cell_of(point)) nearest[cell] = std::min(nearest[cell], -point.z);
  }

  Buffer<Color> shades(points.size());
  parallel_runs(points.size(), 1 << 14, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const ptrdiff_t cell = cell_of(points[i]);
      const float per_cell = 1 / (spacing * view.pixel_size_at(points[i]));
      // Points on the nearest surface share their cell's depth, or the grid would show.
      const float depth = (-points[i].z - nearest[cell]) * per_cell > 5 ? -points[i].z : nearest[cell];
      float rise = 0;
      for (int n = 0; cell != 0 && n < 9; ++n) {
        // Those above and to the left count for more, as if the light came from there.
        const int x = n % 3 - 1, y = n / 3 - 1;
        rise += glm::clamp((depth - nearest[cell + y * size.x + x]) * per_cell, 0.f, 6.f) *
                (1 - 0.4f * static_cast<float>(x + y));
      }
      shades[i] = {glm::vec3(0.2f + 1.1f * std::exp(-rise / 9)), 1};
    }
  });
  return shades;
}

}  // namespace farframe
