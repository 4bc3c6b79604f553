#include "renderer/plan/eye_dome.h"

#include "base/parallel.h"
#include "base/simd/lanes.h"

namespace farframe {
namespace {

// For four cells side by side, of which `nearest` is the first's. `per_cell` turns distances into widths of a cell.
Lanes shades_of(const float* nearest, ptrdiff_t stride, Lanes distances, Lanes per_cell) {
  Lanes rise{};
#pragma GCC unroll 9
  for (int n = 0; n < 9; ++n) {
    const int x = n % 3 - 1, y = n / 3 - 1;
    const Lanes step = (distances - load<Lanes>(nearest + y * stride + x)) * per_cell;
    // Those above and to the left count for more, as if the light came from there.
    rise += min_lanes(max_lanes(step, Lanes{}), Lanes{} + 6) * (1 - 0.4f * static_cast<float>(x + y));
  }
  // Close to exp(-rise / 9), and the same on every processor.
  Lanes fade = 1 - rise / (9 * 32);
  for (int i = 0; i < 5; ++i) fade *= fade;
  return 0.2f + 1.1f * fade;
}

}  // namespace

EyeDome::EyeDome(const PointGrid& grid, const View& view, float spacing)
    : corner(grid.first - 1),
      size(max(grid.size, 1) + glm::ivec2(5, 2)),
      per_spacing(1 / spacing),
      cell_width(spacing / view.focal.x),
      is_perspective(view.perspective),
      nearest(static_cast<size_t>(size.x) * size.y + 4, INFINITY),
      shades(nearest.size()) {
  const size_t columns = grid.size.x, stride = size.x;
  parallel_runs(grid.size.y, 64, [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y) {
      for (size_t x = 0; x < columns; ++x) nearest[(y + 1) * stride + x + 1] = grid.distance_in(y * columns + x);
    }
  });
  parallel_runs(grid.size.y, 64, [&](size_t begin, size_t end) {
    for (size_t y = begin + 1; y <= end; ++y) {
      for (size_t cell = y * stride + 1; cell <= y * stride + columns; cell += 4) {
        const auto distances = load<Lanes>(&nearest[cell]);
        if (collect(distances < INFINITY) == 0) continue;
        const Lanes per_cell = 1 / (cell_width * (is_perspective ? distances : Lanes{} + 1));
        const Lanes four = shades_of(&nearest[cell], size.x, distances, per_cell);
        std::memcpy(&shades[cell], &four, sizeof four);
      }
    }
  });
}

float EyeDome::shade_at(size_t cell, float distance) const {
  return shades_of(&nearest[cell], size.x, Lanes{} + distance,
                   Lanes{} + 1 / (cell_width * (is_perspective ? distance : 1)))[0];
}

}  // namespace farframe
