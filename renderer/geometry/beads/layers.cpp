#include "renderer/geometry/beads/layers.h"

#include <algorithm>

#include "base/parallel.h"

namespace farframe {
namespace {

constexpr size_t lines_in_cluster = Mesh::cluster_corners / 2;

// Lines that follow one another within a layer.
struct Stretch {
  ToolpathLayer::Run run;
  float start, top;
  float length;
};

[[gnu::always_inline]] inline float length_of(const Mesh& mesh, size_t line) {
  return distance(mesh.position_at(2 * line), mesh.position_at(2 * line + 1));
}

// Nearly all clusters are level, and are then taken whole. The others get a negative length.
std::vector<float> lengths_of_level_clusters(const Mesh& mesh) {
  std::vector<float> lengths(mesh.clusters.size(), -1);
  parallel_runs(lengths.size(), 256, [&](size_t begin, size_t end) {
    for (size_t cluster = begin; cluster < end; ++cluster) {
      if (mesh.clusters[cluster].size().z > 0) continue;
      const size_t last = std::min(mesh.primitive_count(), (cluster + 1) * lines_in_cluster);
      float sum = 0;
      for (size_t line = cluster * lines_in_cluster; line < last; ++line) sum += length_of(mesh, line);
      lengths[cluster] = sum;
    }
  });
  return lengths;
}

// A stretch ends where the nozzle travels to another height, or has climbed by a whole bead without a break.
std::vector<Stretch> find_stretches(const Mesh& mesh) {
  std::vector<Stretch> stretches;
  const auto add = [&](uint32_t first, uint32_t end, float length) {
    const uint32_t from = mesh.vertex_at(size_t{2} * first), to = mesh.vertex_at(size_t{2} * first + 1);
    const float start = mesh.positions[from].z, height = mesh.positions[to].z;
    const bool is_joined = first > 0 && from == mesh.vertex_at(size_t{2} * first - 1);
    const bool goes_on = is_joined ? std::abs(start - stretches.back().start) < mesh.beads[to].y - same_height / 2
                                   : first > 0 && std::abs(height - stretches.back().top) < same_height;
    if (!goes_on) stretches.push_back({{first, first}, start, height, 0});
    Stretch& stretch = stretches.back();
    stretch.run.end = end;
    stretch.top = std::max(stretch.top, height);
    stretch.length += length;
  };
  const std::vector<float> lengths = lengths_of_level_clusters(mesh);
  for (size_t cluster = 0; cluster < lengths.size(); ++cluster) {
    const auto first = static_cast<uint32_t>(cluster * lines_in_cluster);
    const auto end = static_cast<uint32_t>(std::min(mesh.primitive_count(), first + lines_in_cluster));
    if (lengths[cluster] >= 0) {
      add(first, end, lengths[cluster]);
    } else {
      for (uint32_t line = first; line < end; ++line) add(line, line + 1, length_of(mesh, line));
    }
  }
  return stretches;
}

// The median of a few, since a bridge or ironing has a height of its own.
glm::vec2 typical_bead(const Mesh& mesh, ToolpathLayer::Run run) {
  std::array<glm::vec2, 5> beads{};
  for (size_t i = 0; i < beads.size(); ++i)
    beads[i] = mesh.beads[mesh.vertex_at(2 * (run.first + (run.end - run.first) * i / beads.size()) + 1)];
  std::ranges::sort(beads, {}, [](const glm::vec2& bead) { return std::pair(bead.y, bead.x); });
  return beads[beads.size() / 2];
}

}  // namespace

std::vector<ToolpathLayer> find_layers(const Mesh& toolpath) {
  std::vector<Stretch> stretches = find_stretches(toolpath);
  std::ranges::stable_sort(stretches, {}, &Stretch::top);
  std::vector<ToolpathLayer> layers;
  for (const Stretch& stretch : stretches) {
    if (layers.empty() || stretch.top - layers.back().top >= same_height) layers.push_back({.top = stretch.top});
    ToolpathLayer& layer = layers.back();
    if (stretch.length >= layer.length) layer.bead = typical_bead(toolpath, stretch.run);
    layer.length += stretch.length;
    layer.line_count += stretch.run.end - stretch.run.first;
    layer.runs.push_back(stretch.run);
  }
  return layers;
}

}  // namespace farframe
