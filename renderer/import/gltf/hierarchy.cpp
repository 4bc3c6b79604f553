#include "renderer/import/gltf/hierarchy.h"

#include "base/limits.h"

namespace farframe::gltf {
namespace {

constexpr int unvisited = 0, being_visited = -1;

Pose pose_of(const Json& node) {
  Pose pose;
  pose.translation = node["translation"].vector(pose.translation);
  pose.rotation = node["rotation"].vector(pose.rotation);
  pose.scale = node["scale"].vector(pose.scale);
  pose.morph_weights = node["weights"].numbers();
  if (const Json json = node["matrix"]) {
    const std::vector<double> numbers = json.numbers(16);
    glm::dmat4 matrix(1);
    for (int column = 0; column < 4; ++column) {
      for (int row = 0; row < 3; ++row) matrix[column][row] = numbers[column * 4 + row];
    }
    // Some exporters write an identity matrix beside the three parts.
    if (matrix != glm::dmat4(1)) pose.fixed_matrix = matrix;
  }
  return pose;
}

void check_depth(int depth) {
  if (depth > limits::node_depth) {
    throw Error(ErrorCode::limit_exceeded, "the glTF file's nodes are nested more than {} deep", limits::node_depth);
  }
}

}  // namespace

glm::dmat4 Pose::matrix() const {
  if (fixed_matrix) return *fixed_matrix;
  const glm::dmat4 turn = dot(rotation, rotation) > 0 ? rotation_matrix(rotation) : glm::dmat4(1);
  return {turn[0] * scale.x, turn[1] * scale.y, turn[2] * scale.z, {translation, 1}};
}

Hierarchy::Hierarchy(const Json& root, Warnings& warnings) {
  if (root["nodes"].size() > limits::nodes) {
    throw Error(ErrorCode::limit_exceeded, "the glTF file has more than {} nodes", limits::nodes);
  }
  const std::vector<Json> nodes = root["nodes"].items();
  entries_.resize(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) {
    Entry& entry = entries_[node];
    entry.json = nodes[node];
    entry.pose = pose_of(entry.json);
    entry.visible = entry.json.extension("KHR_node_visibility")["visible"].flag(true);
    for (const Json& reference : entry.json["children"].items()) {
      Entry& child = entries_[entry.children.emplace_back(reference.index(nodes.size()))];
      if (!child.parent) child.parent = node;
    }
  }
  choose_roots(root, warnings);
  std::vector<int> heights(nodes.size(), unvisited);
  for (const size_t node : roots_) visit(node, 1, heights);
}

void Hierarchy::choose_roots(const Json& root, Warnings& warnings) {
  const std::vector<Json> scenes = root["scenes"].items();
  if (!scenes.empty()) {
    const Json scene = root["scene"] ? root["scene"].pick(scenes) : scenes.front();
    for (const Json& reference : scene["nodes"].items()) roots_.push_back(reference.index(size()));
    if (!roots_.empty() || entries_.empty()) return;
    warnings.add("empty_scene", "the glTF file's scene is empty, so all of its nodes were drawn");
  }
  for (size_t node = 0; node < size(); ++node) {
    if (!entries_[node].parent) roots_.push_back(node);
  }
}

// Returns the number of levels in the node's subtree.
int Hierarchy::visit(size_t node, int depth, std::vector<int>& heights) {
  if (!entries_[node].visible) return 0;
  if (heights[node] == being_visited) entries_[node].json.fail("is its own ancestor");
  check_depth(depth + std::max(heights[node] - 1, 0));
  if (heights[node] != unvisited) return heights[node];
  heights[node] = being_visited;
  int below = 0;
  for (const size_t child : entries_[node].children) below = std::max(below, visit(child, depth + 1, heights));
  drawn_.push_back(node);
  return heights[node] = below + 1;
}

const glm::dmat4& Hierarchy::to_model(size_t node, int depth) {
  to_model_.resize(size());
  if (!to_model_[node]) {
    check_depth(depth);
    const Entry& entry = entries_[node];
    to_model_[node] = entry.parent ? to_model(*entry.parent, depth + 1) * entry.pose.matrix() : entry.pose.matrix();
  }
  return *to_model_[node];
}

}  // namespace farframe::gltf
