#include "renderer/scene/mesh.h"

#define HWY_TARGET_INCLUDE "renderer/scene/extents.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

// Raises `record` to the farthest that a corner of the cluster lies along `direction`.
HWY_INLINE void search_cluster(const Mesh& mesh, size_t cluster, const Vectors& direction, float& record,
                               size_t& farthest) {
  const size_t begin = cluster * Mesh::cluster_corners,
               end = std::min(mesh.corner_count(), begin + Mesh::cluster_corners);
  const glm::vec3* positions = mesh.positions.data();
  const uint32_t* indices = mesh.indices.empty() ? nullptr : mesh.indices.data();
  for (size_t first = begin; first < end; first += width) {
    const Vectors4 corners =
        first + width > end ? gather([&](size_t lane) { return &mesh.position_at(std::min(first + lane, end - 1)); })
        : indices           ? gather([&](size_t lane) { return positions + indices[first + lane]; })
                            : gather([&](size_t lane) { return positions + first + lane; });
    const Floats reaches = dot(corners.xyz, direction);
    for (unsigned beyond; (beyond = bits(reaches > record)) != 0;) {
      record = reaches[std::countr_zero(beyond)];
      farthest = first + std::countr_zero(beyond);
    }
  }
}

HWY_FLATTEN size_t find_farthest_corner(const Mesh& mesh, const glm::vec3& direction) {
  const Vectors along = all(direction);
  const size_t count = mesh.clusters.size();
  float record = -INFINITY;
  size_t farthest = 0;
  Buffer<float> reaches(count + width);
  for (size_t first = 0; first < count; first += width) {
    const auto box = [&](size_t lane) { return &mesh.clusters[std::min(first + lane, count - 1)].min.x; };
    // The second read overlaps the first, so as to stay inside the box.
    const Vectors low = gather(box).xyz;
    const auto [middle, high_z] = gather([&](size_t lane) { return box(lane) + 2; });
    write(&reaches[first], max(low.x * along.x, middle.y * along.x) + max(low.y * along.y, middle.z * along.y) +
                               max(low.z * along.z, high_z * along.z));
  }
  // Starting from the most promising of a sample lets most of the others be passed over.
  constexpr size_t stride = 16;
  size_t best = 0;
  for (size_t cluster = 0; cluster<count; cluster += count> 16 * stride ? stride - 1 : 1)
    best = reaches[cluster] > reaches[best] ? cluster : best;
  search_cluster(mesh, best, along, record, farthest);
  std::vector<uint32_t> hopeful;
  for (size_t first = 0; first < count; first += width) {
    for (unsigned beyond = bits(read(&reaches[first]) > record); beyond != 0; beyond &= beyond - 1) {
      if (const size_t cluster = first + std::countr_zero(beyond); cluster < count && cluster != best)
        hopeful.push_back(static_cast<uint32_t>(cluster));
    }
  }
  for (size_t start = 0; start < stride; ++start) {
    for (size_t i = start; i < hopeful.size(); i += stride) {
      if (reaches[hopeful[i]] > record) search_cluster(mesh, hopeful[i], along, record, farthest);
    }
  }
  return farthest;
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(find_farthest_corner);

glm::vec3 farthest_vertex(const Mesh& mesh, const glm::vec3& direction) {
  const uint32_t vertex = mesh.vertex_at(HWY_DYNAMIC_DISPATCH(find_farthest_corner)(mesh, direction));
  if (mesh.beads.empty()) return mesh.positions[vertex];
  // Of a toolpath, it is the edge of that vertex's bead.
  const glm::vec2 bead = mesh.beads[vertex];
  const float level = length(glm::vec2(direction));
  return mesh.positions[vertex] +
         glm::vec3(glm::vec2(direction) * (level > 1e-6f ? bead.x / 2 / level : 0), direction.z < 0 ? -bead.y : 0);
}

}  // namespace farframe
#endif
