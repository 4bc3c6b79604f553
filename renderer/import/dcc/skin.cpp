#include "renderer/import/dcc/skin.h"

#include "base/parallel.h"

namespace farframe::dcc {

void Skin::apply(std::span<const uint32_t> points, Mesh& mesh) const {
  Buffer<glm::dvec3> positions(points.size());
  parallel_runs(points.size(), 1 << 12, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const glm::dmat4& sum = sums_[points[i]];
      const glm::dmat4 matrix = sum[3][3] > 0 ? sum * (1 / sum[3][3]) : unskinned_;
      positions[i] = transform_point(matrix, mesh.origin + glm::dvec3(mesh.positions[i]));
      if (!mesh.normals.empty()) mesh.normals[i] = normal_matrix(matrix) * glm::dvec3(mesh.normals[i]);
    }
  });
  set_positions(mesh, positions);
}

}  // namespace farframe::dcc
