#include "server/worker/changed_part.h"

#include <algorithm>
#include <set>
#include <span>

#include "protocol/json/patch.h"
#include "protocol/options.h"

namespace farframe {
namespace {

using Names = std::set<std::string_view>;

// Takes no time, and may say no for values that are equal but were made apart.
bool is_same(const Json& a, const Json& b) {
  return a.identity() ? a.identity() == b.identity() : a == b;
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const Json* found = object.find(key);
  return found ? *found : absent;
}

// `here` and `in_whole` are the list's JSON Pointers.
Json changed_nodes(const Json& before, const Json& after, const std::string& here, const std::string& in_whole,
                   ChangedPart& part) {
  if (!before.array() || !after.array()) return after;
  std::span old_nodes(*before.array()), nodes(*after.array());
  const size_t head = std::ranges::mismatch(old_nodes, nodes, is_same).in2 - nodes.begin();
  old_nodes = old_nodes.subspan(head);
  nodes = nodes.subspan(head);
  while (!old_nodes.empty() && !nodes.empty() && is_same(old_nodes.back(), nodes.back())) {
    old_nodes = old_nodes.first(old_nodes.size() - 1);
    nodes = nodes.first(nodes.size() - 1);
  }
  Json::Array changed;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Json& node = nodes[i];
    const Json old_node = old_nodes.size() == nodes.size() ? old_nodes[i] : Json();
    if (old_node.object() && is_same(old_node, node)) continue;
    const std::string place = fmt::format("{}/{}", here, changed.size()),
                      origin = fmt::format("{}/{}", in_whole, head + i);
    part.places[place] = origin;
    const auto differs = [&](std::string_view key) { return !is_same(member(old_node, key), member(node, key)); };
    // These two reach all that is below.
    if (!node.find("children") || differs("visible") || differs("material")) {
      changed.push_back(node);
      continue;
    }
    changed.push_back(with_member(node, "children",
                                  changed_nodes(member(old_node, "children"), member(node, "children"),
                                                place + "/children", origin + "/children", part)));
  }
  return changed;
}

// Of the meshes and materials in a node, a mesh, a face or a list of these.
void collect_names(const Json& value, Names& names) {
  if (value.string()) names.insert(*value.string());
  if (value.array()) {
    for (const Json& item : *value.array()) collect_names(item, names);
  }
  for (const std::string_view key : {"children", "mesh", "faces", "material"}) {
    if (const Json* inner = value.find(key)) collect_names(*inner, names);
  }
}

struct ChangedDefinitions {
  Json kept;
  bool has_edits = false;
};

// Empty if any has gone.
std::optional<ChangedDefinitions> changed_definitions(const Json& before, const Json& after, const Names& used) {
  if (before.is_null()) return {{after}};
  if (!after.object() || after.object()->size() < before.object()->size()) return std::nullopt;
  const Json::Object &old_members = *before.object(), &members = *after.object();
  Json::Object kept;
  bool has_edits = false;
  for (size_t i = 0; i < members.size(); ++i) {
    const bool is_new = i >= old_members.size();
    if (!is_new && members[i].first != old_members[i].first) return std::nullopt;
    const bool is_edited = !is_new && !is_same(members[i].second, old_members[i].second);
    has_edits |= is_edited;
    if (is_new || is_edited || used.contains(members[i].first)) kept.push_back(members[i]);
  }
  return {{std::move(kept), has_edits}};
}

}  // namespace

std::string ChangedPart::in_whole(const std::string& pointer) const {
  for (std::string_view node = pointer; node.starts_with('/'); node = node.substr(0, node.rfind('/'))) {
    if (const auto found = places.find(node); found != places.end()) return found->second + pointer.substr(node.size());
  }
  return pointer;
}

std::optional<ChangedPart> changed_part(const Json& before, const Json& after) {
  if (!after.object()) return std::nullopt;
  // What changes a model's facts changes how every model is loaded.
  for (const Option& option : all_options()) {
    const bool is_loaded_by = option.is_for(Use::facts) || option.name == "environment";
    if (is_loaded_by && !is_same(member(before, option.name), member(after, option.name))) return std::nullopt;
  }
  ChangedPart part;
  const Json nodes = changed_nodes(member(before, "nodes"), member(after, "nodes"), "/nodes", "/nodes", part);
  Names used;
  collect_names(nodes, used);
  const auto meshes = changed_definitions(member(before, "meshes"), member(after, "meshes"), used);
  // An edited mesh counts against the limits once for each node that uses it.
  if (!meshes || meshes->has_edits) return std::nullopt;
  if (meshes->kept.object()) {
    for (const auto& [name, mesh] : *meshes->kept.object()) collect_names(mesh, used);
  }
  const auto materials = changed_definitions(member(before, "materials"), member(after, "materials"), used);
  if (!materials) return std::nullopt;

  Json::Object scene;
  for (const auto& [key, value] : *after.object()) {
    if (key == "environment" || key == "views") continue;
    scene.emplace_back(key, key == "nodes"       ? nodes
                            : key == "meshes"    ? meshes->kept
                            : key == "materials" ? materials->kept
                                                 : value);
  }
  part.scene = std::move(scene);
  part.edits_a_material = materials->has_edits;
  return part;
}

}  // namespace farframe
