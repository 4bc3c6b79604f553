#pragma once

#include "renderer/import/gltf/json.h"

namespace farframe::gltf {

// The parts of a node that an animation can change.
struct Pose {
  glm::dvec3 translation{0};
  glm::dvec4 rotation{0, 0, 0, 1};
  glm::dvec3 scale{1};
  std::optional<glm::dmat4> fixed_matrix;  // Stands for all three.
  std::vector<double> morph_weights;       // Empty to use the mesh's.

  glm::dmat4 matrix() const;
};

// A file's nodes, and the scene that is drawn. The format asks for a tree, but a node with several parents is allowed.
class Hierarchy {
 public:
  struct Entry {
    Json json;
    Pose pose;
    std::vector<size_t> children;
    std::optional<size_t> parent;  // The first.
    bool visible = true;
  };

  // Refuses a scene that has a cycle or is too deep.
  Hierarchy(const Json& root, Warnings& warnings);

  size_t size() const { return entries_.size(); }
  const Entry& operator[](size_t node) const { return entries_[node]; }
  const std::vector<size_t>& roots() const { return roots_; }
  // The scene's visible nodes, each once and after its children.
  const std::vector<size_t>& drawn() const { return drawn_; }

  // Poses must not change once `to_model` has been called.
  Pose& pose(size_t node) { return entries_[node].pose; }
  const glm::dmat4& to_model(size_t node, int depth = 1);

 private:
  void choose_roots(const Json& root, Warnings& warnings);
  int visit(size_t node, int depth, std::vector<int>& heights);

  std::vector<Entry> entries_;
  std::vector<size_t> roots_, drawn_;
  std::vector<std::optional<glm::dmat4>> to_model_;
};

}  // namespace farframe::gltf
