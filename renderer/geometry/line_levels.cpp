#include <algorithm>
#include <cmath>
#include <tuple>

#include "renderer/geometry/stroke_levels.h"

namespace farframe {
namespace {

constexpr uint32_t cluster_size = Mesh::cluster_corners / 2;
constexpr float most_color_change = 0.01f, most_normal_change = 0.05f;

// Ranks the joints of one cluster by the error at which Douglas and Peucker's method (1973) would leave them out: a
// chain is split at the joint farthest from the line between its ends, and so on for each part. Joint n is where line n
// starts.
class Joints {
 public:
  Joints(const Mesh& mesh, size_t first, size_t count) : mesh_(mesh), first_(first), count_(count) {
    errors_.fill(INFINITY);
    for (size_t begin = 0, end = 1; end <= count; ++end) {
      const bool goes_on = end < count && mesh.positions[start_of(end)] == mesh.positions[end_of(end - 1)] &&
                           change_of(start_of(end), end_of(end - 1), end_of(end - 1), 0) <= 1;
      if (!goes_on) rank(std::exchange(begin, end), end, INFINITY);
    }
  }

  // The least error that leaves at most this many lines, or infinity.
  float error_for(size_t lines) const {
    auto errors = errors_;
    std::nth_element(errors.begin(), errors.begin() + lines, errors.begin() + count_, std::greater());
    return errors[lines];
  }

  LineLevels::Level add_level(float error, Buffer<uint32_t>& indices) const {
    const size_t before = indices.size();
    for (size_t begin = 0, end = 1; end <= count_; ++end) {
      if (errors_[end] > error) indices.insert(indices.end(), {start_of(std::exchange(begin, end)), end_of(end - 1)});
    }
    return {static_cast<uint32_t>(before / 2), static_cast<uint32_t>((indices.size() - before) / 2), error};
  }

 private:
  uint32_t start_of(size_t line) const { return mesh_.vertex_at(2 * (first_ + line)); }
  uint32_t end_of(size_t line) const { return mesh_.vertex_at(2 * (first_ + line) + 1); }

  // How unlike a vertex is to what lies this share of the way from `a` to `b`. Up to 1 does not show.
  float change_of(uint32_t vertex, uint32_t a, uint32_t b, float share) const {
    const auto change = [&](const auto& values) {
      return values.empty() ? 0 : distance(values[vertex], mix(values[a], values[b], share));
    };
    return std::max(change(mesh_.colors) / most_color_change, change(mesh_.normals) / most_normal_change);
  }

  // A joint ranks no higher than the one that split its chain, so it never outlasts that. One that is needed for its
  // colour or normal ranks just as high.
  void rank(size_t begin, size_t end, float most) {
    if (end - begin < 2) return;
    const uint32_t a = start_of(begin), b = end_of(end - 1);
    const glm::dvec3 from = mesh_.positions[a], span = glm::dvec3(mesh_.positions[b]) - from;
    const double per_squared = dot(span, span) > 0 ? 1 / dot(span, span) : 0;
    size_t farthest = (begin + end) / 2, oddest = 0;
    double worst = 0;
    float worst_change = 1;
    for (size_t joint = begin + 1; joint < end; ++joint) {
      const glm::dvec3 offset = glm::dvec3(mesh_.positions[start_of(joint)]) - from;
      const double share = std::clamp(dot(offset, span) * per_squared, 0.0, 1.0);
      const glm::dvec3 gap = offset - span * share;
      if (dot(gap, gap) > worst) std::tie(worst, farthest) = std::pair(dot(gap, gap), joint);
      if (const float change = change_of(start_of(joint), a, b, static_cast<float>(share)); change > worst_change)
        std::tie(worst_change, oddest) = std::pair(change, joint);
    }
    const size_t split = oddest != 0 ? oddest : farthest;
    errors_[split] = oddest != 0 ? most : std::min(most, static_cast<float>(std::sqrt(worst)));
    rank(begin, split, errors_[split]);
    rank(split, end, errors_[split]);
  }

  const Mesh& mesh_;
  size_t first_, count_;
  std::array<float, cluster_size + 1> errors_;
};

}  // namespace

LineLevels make_line_levels(const Mesh& mesh, const std::function<bool()>& is_wasted) {
  LineLevels levels;
  const auto lines = static_cast<uint32_t>(mesh.primitive_count());
  for (uint32_t first = 0; first < lines && !is_wasted(); first += cluster_size) {
    auto& cluster = levels.clusters.emplace_back();
    // Until the others are all made, `first` is where it lies among the mesh's own lines.
    cluster[0] = {first, std::min(cluster_size, lines - first), 0};
    const Joints joints(mesh, first, cluster[0].count);
    for (size_t i = 1; i < cluster.size(); ++i) {
      const float error = joints.error_for(cluster[i - 1].count * 2 / 5);
      cluster[i] = std::isfinite(error) ? joints.add_level(error, levels.indices) : cluster[i - 1];
    }
  }
  const size_t coarser = levels.indices.size();
  levels.positions.resize(coarser);
  for (size_t i = 0; i < coarser; ++i) levels.positions[i] = mesh.positions[levels.indices[i]];
  levels.indices.resize(coarser + mesh.corner_count());
  for (size_t i = 0; i < mesh.corner_count(); ++i) levels.indices[coarser + i] = mesh.vertex_at(i);
  for (auto& cluster : levels.clusters) {
    const uint32_t own_count = cluster[0].count;
    for (LineLevels::Level& level : cluster) level.first += level.count == own_count ? coarser / 2 : 0;
  }
  return levels;
}

}  // namespace farframe
