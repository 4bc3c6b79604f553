#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "renderer/import/subject/subject.h"

namespace farframe {
namespace {

bool is_hull_name(std::string_view name) {
  // Unreal's convex hulls, boxes, spheres and capsules. Maya puts a namespace before a name.
  constexpr std::string_view prefixes[] = {"UCX_", "UBX_", "USP_", "UCP_", "ucx_"};
  // Godot's. Blender adds a number to the name of a copy.
  constexpr std::string_view suffixes[] = {"-colonly", "-convcolonly"};
  const std::string_view own = name.substr(name.rfind(':') + 1), stem = name.substr(0, name.rfind('.'));
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return own.starts_with(prefix); }) ||
         std::ranges::any_of(suffixes, [&](std::string_view suffix) { return stem.ends_with(suffix); });
}

class HullSearch {
 public:
  NodePtr without_hulls(const NodePtr& node) {
    if (node.use_count() == 1) return rebuilt(node);
    if (const auto known = shared_.find(node.get()); known != shared_.end()) return known->second;
    return shared_[node.get()] = rebuilt(node);
  }

  std::string first_name;

 private:
  NodePtr rebuilt(const NodePtr& node) {
    std::optional<Node> copy;
    if (!node->parts.empty() && is_hull_name(node->name)) {
      if (first_name.empty()) first_name = node->name;
      copy.emplace(*node).parts.clear();
    }
    for (size_t i = 0; i < node->children.size(); ++i) {
      NodePtr child = without_hulls(node->children[i]);
      if (child != node->children[i]) (copy ? *copy : copy.emplace(*node)).children[i] = std::move(child);
    }
    return copy ? share(std::move(*copy)) : node;
  }

  std::unordered_map<const Node*, NodePtr> shared_;
};

}  // namespace

void drop_collision_hulls(Model& model) {
  HullSearch search;
  const NodePtr rest = search.without_hulls(model.root);
  if (rest == model.root || flatten(*rest).empty()) return;
  model.root = rest;
  model.warnings.add("collision_hulls", "left out a game's collision hulls, such as {}", quote(search.first_name));
}

}  // namespace farframe
