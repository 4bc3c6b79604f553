#include "renderer/import/gltf/deform.h"

#include "base/parallel.h"

namespace farframe::gltf {
namespace {

template <int N>
void add_target(const Json& reference, float weight, const Vertices& vertices, Buffer<glm::vec<N, float>>& values) {
  if (!reference || values.empty()) return;
  const Accessor accessor = vertices.morph_target(reference, std::min(N, 3));
  const auto offsets = vertices.read<glm::vec<N, float>>(accessor);
  glm::vec<N, float> weights(weight);
  if (accessor.width < N) weights[N - 1] = 0;  // A colour with no alpha.
  for (size_t i = 0; i < values.size(); ++i) values[i] += offsets[i] * weights;
}

// Four joints for each vertex, and how much each counts.
struct Influences {
  Buffer<glm::vec4> joints, weights;
};

std::vector<Influences> read_influences(const Vertices& vertices) {
  std::vector<Influences> sets;
  while (true) {
    const std::string joints = fmt::format("JOINTS_{}", sets.size()), weights = fmt::format("WEIGHTS_{}", sets.size());
    if (!vertices.has(joints) || !vertices.has(weights)) return sets;
    Accessor numbers = vertices.attribute(joints, 4);
    numbers.normalized = false;
    sets.push_back({vertices.read<glm::vec4>(numbers), vertices.read<glm::vec4>(vertices.attribute(weights, 4))});
  }
}

}  // namespace

void apply_morph_targets(const Json& primitive, const Vertices& vertices, std::span<const double> weights,
                         std::span<const std::string, 2> uv_names, Mesh& mesh) {
  if (weights.empty()) return;
  const std::vector<Json> targets = primitive["targets"].items();
  for (size_t i = 0; i < std::min(targets.size(), weights.size()); ++i) {
    const auto weight = static_cast<float>(weights[i]);
    if (weight == 0) continue;
    add_target(targets[i]["POSITION"], weight, vertices, mesh.positions);
    add_target(targets[i]["NORMAL"], weight, vertices, mesh.normals);
    add_target(targets[i]["COLOR_0"], weight, vertices, mesh.colors);
    for (size_t set = 0; set < 2; ++set) add_target(targets[i][uv_names[set]], weight, vertices, mesh.uvs[set]);
  }
}

void apply_skin(const Vertices& vertices, const Deformation& deformation, Mesh& mesh, Warnings& warnings) {
  const Skin& skin = *deformation.skin;
  const std::vector<Influences> sets = read_influences(vertices);
  const glm::mat4 unskinned(translation_matrix(-skin.origin) * deformation.node_to_model);
  std::atomic<bool> lacks_a_joint = false;
  const auto blend = [&](size_t vertex) {
    glm::mat4 sum(0);
    float total = 0;
    for (const Influences& set : sets) {
      for (int k = 0; k < 4; ++k) {
        const float joint = set.joints[vertex][k], weight = set.weights[vertex][k];
        if (!(weight > 0)) continue;
        if (joint >= 0 && joint < static_cast<double>(skin.joints.size())) {
          sum += skin.joints[static_cast<size_t>(joint)] * weight;
          total += weight;
        } else {
          lacks_a_joint = true;
        }
      }
    }
    return total > 0 ? sum * (1 / total) : unskinned;
  };
  mesh.origin = skin.origin;
  parallel_runs(mesh.positions.size(), 1 << 12, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const glm::mat4 matrix = blend(i);
      mesh.positions[i] = matrix * glm::vec4(mesh.positions[i], 1);
      if (!mesh.normals.empty()) mesh.normals[i] = normal_matrix(glm::mat3(matrix)) * glm::dvec3(mesh.normals[i]);
    }
  });
  if (lacks_a_joint) warnings.add("invalid_part", "left out the weights of joints that a skin does not have");
}

}  // namespace farframe::gltf
