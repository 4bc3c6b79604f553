#include "renderer/plan/point_grid.h"

#include <atomic>

#include "base/parallel.h"

#define FARFRAME_SIXTEEN_LANES
#define HWY_TARGET_INCLUDE "renderer/plan/point_grid.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

// The view is in cells, from the grid's corner. The key past the last cell takes the points that miss the grid.
HWY_FLATTEN void drop_points(const Drawable& drawable, const View& in_cells, const Strokes& points,
                             const Strokes::Run& run, uint64_t* keys) {
  constexpr size_t batch = 128;
  const View view = in_cells;
  const Matrices linear{all(drawable.linear[0]), all(drawable.linear[1]), all(drawable.linear[2])};
  const Vectors pivot = all(drawable.pivot), offset = all(drawable.offset);
  for (size_t first = run.first, end = first + run.count; first < end; first += batch) {
    const size_t count = std::min(batch, end - first);
    const glm::vec3* positions = points.position_at(*drawable.mesh, first);
    // Whole vectors are read, from points that lie in a row.
    glm::vec3 copies[batch + 1];
    if (count % width != 0 || (points.indices && first + count > points.copies.size())) {
      for (size_t i = 0; i <= divide_up(count, width) * width; ++i)
        copies[i] = *points.position_at(*drawable.mesh, first + std::min(i, count - 1));
      positions = copies;
    }
    uint32_t cells[batch], distances[batch];
    for (size_t i = 0; i < count; i += width) {
      const auto [own, unused] = gather([&](size_t lane) { return positions + i + lane; });
      const Vectors placed = linear * (own - pivot) + offset;
      const Floats shrink = view.perspective ? -1 / placed.z : all(1), distance = -placed.z - view.near;
      const Floats x = view.center.x + placed.x * shrink * view.focal.x,
                   y = view.center.y + placed.y * shrink * view.focal.y;
      Mask is_in = (distance > 0) & (x >= 0) & (y >= 0) & (x < static_cast<float>(view.width)) &
                   (y < static_cast<float>(view.height));
      for (const glm::vec4 plane : drawable.sections) is_in &= dot(placed, all(glm::vec3(plane))) >= -plane.w;
      write(cells + i,
            is_in ? (whole(y) & is_in) * view.width + (whole(x) & is_in) : Mask{} + view.width * view.height);
      write(distances + i, Mask(distance));
    }
    for (size_t i = 0; i < count; ++i) {
      const uint64_t key = uint64_t{distances[i]} << 32 | (first + i);
      const uint64_t held = keys[cells[i]];
      keys[cells[i]] = key < held ? key : held;
    }
  }
}

void keep_nearest(uint64_t* __restrict keys, const uint64_t* __restrict others, size_t count) {
  for (size_t i = 0; i < count; ++i) keys[i] = std::min(keys[i], others[i]);
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(drop_points);
HWY_EXPORT(keep_nearest);

// Each thread fills a grid of its own, which is quicker than an atomic minimum, and then they are merged.
PointGrid::PointGrid(const Drawable& drawable, const View& view, const Strokes& points, const Rectangle& part,
                     float cell_size)
    : first(floor(part.low / cell_size)),
      size(max(glm::ivec2(floor(part.high / cell_size)) + 1 - first, 0)),
      near_(view.near) {
  View in_cells = view;
  in_cells.focal /= cell_size;
  in_cells.center /= cell_size;
  in_cells = in_cells.cropped(first.x, first.y, size.x, size.y);
  const size_t cells = static_cast<size_t>(size.x) * size.y;
  size_t count = 0;
  for (const Strokes::Run& run : points.runs) count += run.count;

  std::vector<Buffer<uint64_t>> grids(std::clamp<size_t>(count / (cells + 4096), 1, core_count()));
  const size_t runs = points.runs.size(), share = runs / (16 * grids.size()) + 1;
  std::atomic<size_t> next = 0;
  parallel_for(grids.size(), [&](size_t grid) {
    grids[grid].assign(cells + 1, no_point);
    for (size_t begin = next.fetch_add(share); begin < runs; begin = next.fetch_add(share)) {
      for (const Strokes::Run& run : std::span(points.runs).subspan(begin, std::min(share, runs - begin)))
        HWY_DYNAMIC_DISPATCH(drop_points)(drawable, in_cells, points, run, grids[grid].data());
    }
  });
  keys_ = std::move(grids[0]);
  parallel_runs(grids.size() > 1 ? cells : 0, 1 << 15, [&](size_t begin, size_t end) {
    for (size_t grid = 1; grid < grids.size(); ++grid)
      HWY_DYNAMIC_DISPATCH(keep_nearest)(&keys_[begin], &grids[grid][begin], end - begin);
  });
}

}  // namespace farframe
#endif
