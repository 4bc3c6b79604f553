#include "renderer/scene/point_order.h"

#include <algorithm>

#include "base/parallel.h"

namespace farframe {
namespace {

bool is_shuffled_cloud(const Mesh& mesh) {
  constexpr size_t fewest_points = 100'000;
  if (mesh.primitive != Primitive::points || !mesh.indices.empty() || mesh.positions.size() < fewest_points)
    return false;
  const auto is_large = [&](const Box<float>& box) {
    return all(greaterThanEqual(box.size(), mesh.bounds.size() / 2.f));
  };
  return 2 * std::ranges::count_if(mesh.clusters, is_large) > std::ssize(mesh.clusters);
}

}  // namespace

// A counting sort, in a few runs side by side. The runs keep their order within each cell.
bool sort_shuffled_points(Mesh& mesh) {
  if (!is_shuffled_cloud(mesh)) return false;
  constexpr int side = 24, cell_count = side * side * side;
  const size_t count = mesh.positions.size(), run = divide_up(count, 8);
  const glm::vec3 low = mesh.bounds.min, per_cell = float{side} / mesh.bounds.size();
  Buffer<uint16_t> cells(count);
  std::vector<std::array<uint32_t, cell_count>> starts(divide_up(count, run));
  parallel_runs(count, run, [&](size_t begin, size_t end) {
    auto& sizes = starts[begin / run];
    for (size_t i = begin; i < end; ++i) {
      const glm::vec3 place = (mesh.positions[i] - low) * per_cell;
      // A flat cloud gives NaN, which goes to the last cell.
      const auto step = [&](int axis) { return place[axis] < side ? static_cast<int>(place[axis]) : side - 1; };
      ++sizes[cells[i] = static_cast<uint16_t>((step(0) * side + step(1)) * side + step(2))];
    }
  });
  uint32_t total = 0;
  for (size_t cell = 0; cell < cell_count; ++cell) {
    for (auto& sizes : starts) sizes[cell] = std::exchange(total, total + sizes[cell]);
  }
  const auto sort = [&]<class T>(Buffer<T>& values) {
    Buffer<T> sorted(values.size());
    parallel_runs(values.size(), run, [&](size_t begin, size_t end) {
      auto next = starts[begin / run];
      for (size_t i = begin; i < end; ++i) sorted[next[cells[i]]++] = values[i];
    });
    values = std::move(sorted);
  };
  sort(mesh.positions);
  sort(mesh.normals);
  sort(mesh.uvs[0]);
  sort(mesh.uvs[1]);
  sort(mesh.colors);
  sort(mesh.tangents);
  return true;
}

}  // namespace farframe
