#pragma once

#include <functional>
#include <string>

#include "renderer/scene/material.h"
#include "renderer/scene/mesh.h"

namespace farframe {

struct Part {
  MeshPtr mesh;
  MaterialPtr material;       // Null for the default material.
  bool is_stray = false;      // It is drawn, but an automatic camera does not make room for it.
  bool is_hidden = false;     // It is left out, but its node keeps its number and its id.
  bool is_highlight = false;  // It only shows where another part is. It is in no pass but the colour.
};

// What a reader knows better than the triangles tell, in the coordinates of the node that holds them.
struct StatedMeasures {
  size_t shells = 0;
  bool watertight = false;
  std::optional<double> area;    // Unset is that of the triangles.
  std::optional<double> volume;  // Positive.
  std::string no_volume_reason;  // For a user, where `volume` is unset.
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

// One node may be the child of many, which is how a subtree is instanced.
struct Node {
  std::string name;
  std::optional<uint32_t> id;
  bool visible = true;
  glm::dmat4 transform{1};
  std::vector<Part> parts;
  std::vector<NodePtr> children;
  bool holds_model = false;                        // What is below it came from a model file.
  std::shared_ptr<const StatedMeasures> measures;  // Of `parts` together, without the children. Mostly null.
};

inline NodePtr share(Node node) {
  return std::make_shared<const Node>(std::move(node));
}

// A part at its place in the world. The pointers last as long as the tree does.
struct Instance {
  const Part* part;
  glm::dmat4 transform;     // From the mesh's `positions` to the world, so it includes the mesh's origin.
  uint32_t id;              // Of the nearest node above it that has one.
  const std::string* name;  // Of that node or, if it has none, of the nearest above it that does.
  bool is_in_model = false;
  const Node* node = nullptr;  // That holds the part.
  uint32_t part_number = 0;    // That node's, within its model. 0 outside one.
};

// The visible parts that hold anything, depth first. Refuses a tree that is too deep, or too large once instanced.
// With `number_parts`, each node in a model that holds parts gets an id of its own, from the highest in the tree on.
std::vector<Instance> flatten(const Node& root, bool number_parts = false);

// Those that are visible, counting each instance. It has the same limits.
size_t count_nodes(const Node& root);

// A model's parts are its nodes, depth first and from 1. Its root is one only if it holds meshes.
inline bool is_root_a_part(const Node& root) {
  return !root.parts.empty();
}

// The node's own name, or else "Part 7".
std::string part_name(const Node& node, uint32_t part_number);

enum class Strays { included, left_out };

// The tight box around the vertices, in world space.
Box<double> bounds_of(std::span<const Instance> instances, Strays strays = Strays::included);

}  // namespace farframe
