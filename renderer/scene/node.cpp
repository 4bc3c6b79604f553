#include "renderer/scene/node.h"

#include <algorithm>
#include <unordered_map>

#include "base/limits.h"
#include "renderer/scene/extremes.h"
#include "renderer/scene/free_ids.h"

namespace farframe {
namespace {

// Sizes a tree without expanding it, since a few shared nodes can stand for billions.
class Census {
 public:
  struct Size {
    size_t nodes = 1;
    size_t primitives = 0;
    int height = 0;
  };

  std::vector<uint32_t> ids;

  Size measure(const Node& node, int depth) {
    check_depth(depth);
    if (node.id) ids.push_back(*node.id);
    Size size{.nodes = std::max<size_t>(1, node.parts.size())};
    for (const Part& part : node.parts) size.primitives += part.is_highlight ? 0 : part.mesh->primitive_count();
    for (const NodePtr& child : node.children) {
      const Size below = child.use_count() > 1 ? measure_once(*child, depth + 1) : measure(*child, depth + 1);
      size = {size.nodes + below.nodes, size.primitives + below.primitives, std::max(size.height, below.height + 1)};
    }
    check_depth(depth + size.height);
    if (!node.visible) return {};
    if (size.nodes > limits::nodes) {
      throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes);
    }
    if (size.primitives > limits::primitives) {
      throw Error(ErrorCode::limit_exceeded,
                  "there are more than {} triangles, lines and points, counting each instance", limits::primitives);
    }
    return size;
  }

 private:
  static void check_depth(int depth) {
    // A model at the limit may hang from a scene at the limit, with a few nodes to place it.
    if (depth > 2 * limits::node_depth + 8) {
      throw Error(ErrorCode::limit_exceeded, "nodes are nested more than {} deep", limits::node_depth);
    }
  }

  Size measure_once(const Node& node, int depth) {
    if (const auto known = sizes_.find(&node); known != sizes_.end()) return known->second;
    return sizes_[&node] = measure(node, depth);
  }

  std::unordered_map<const Node*, Size> sizes_;
};

struct Collector {
  void collect(const Node& node, Instance above) {
    if (!node.visible) return;
    if (node.holds_model) last_part = 0;
    const bool is_part = above.is_in_model && (!above.node->holds_model || is_root_a_part(node));
    above.part_number = is_part ? ++last_part : 0;
    above.node = &node;
    above.transform *= node.transform;
    above.is_in_model |= node.holds_model;
    const bool is_numbered = part_ids && above.is_in_model;
    if (!node.name.empty() && (node.id || is_numbered)) above.name = &node.name;
    above.id = node.id ? *node.id : is_numbered && !node.parts.empty() ? part_ids->next() : above.id;
    for (const Part& part : node.parts) {
      if (part.mesh->primitive_count() == 0 || part.is_hidden) continue;
      const glm::dmat4 transform = above.transform * translation_matrix(part.mesh->origin);
      if (!is_finite(transform[0] + transform[1] + transform[2] + transform[3])) {
        throw Error(ErrorCode::invalid_model, "a node's transform is infinite or not a number");
      }
      instances.push_back({&part, transform, above.id, above.name, above.is_in_model, &node, above.part_number});
    }
    for (const NodePtr& child : node.children) collect(*child, above);
  }

  std::optional<FreeIds> part_ids;
  uint32_t last_part = 0;
  std::vector<Instance> instances;
};

}  // namespace

std::vector<Instance> flatten(const Node& root, bool number_parts) {
  Census census;
  census.measure(root, 0);
  Collector collector;
  if (number_parts) collector.part_ids.emplace(census.ids, census.ids.empty() ? 0 : std::ranges::max(census.ids));
  collector.collect(root, {nullptr, glm::dmat4(1), 0, &root.name});
  return std::move(collector.instances);
}

size_t count_nodes(const Node& root) {
  return Census().measure(root, 0).nodes;
}

std::string part_name(const Node& node, uint32_t part_number) {
  return node.name.empty() ? fmt::format("Part {}", part_number) : node.name;
}

Extremes::Extremes(std::span<const Instance> instances, Strays strays) {
  const auto counts = [&](const Instance& instance) { return strays == Strays::included || !instance.part->is_stray; };
  const bool none_count = std::ranges::none_of(instances, counts);
  bounds_.reserve(instances.size());
  for (const Instance& instance : instances) {
    if (!counts(instance) && !none_count) continue;
    const Box<double> box{instance.part->mesh->bounds.min, instance.part->mesh->bounds.max};
    const glm::dmat3 axes(instance.transform);
    const glm::dvec3 half = box.size() / 2.0;
    bounds_.push_back({transform_point(instance.transform, box.center()),
                       {axes[0] * half.x, axes[1] * half.y, axes[2] * half.z},
                       &instance});
  }
}

glm::dvec3 Extremes::along(const glm::dvec3& direction) const {
  const auto search = [&](const Bound& bound) {
    const Instance& instance = *bound.instance;
    const glm::dvec3 local = direction * glm::dmat3(instance.transform);
    const glm::dvec3 unit = local == glm::dvec3(0) ? local : normalize(local);
    return transform_point(instance.transform, farthest_vertex(*instance.part->mesh, unit));
  };
  Buffer<double> reaches(bounds_.size());
  std::ranges::transform(bounds_, reaches.begin(), [&](const Bound& bound) {
    return dot(direction, bound.middle) + std::abs(dot(direction, bound.halves[0])) +
           std::abs(dot(direction, bound.halves[1])) + std::abs(dot(direction, bound.halves[2]));
  });
  const size_t best = std::ranges::max_element(reaches) - reaches.begin();
  glm::dvec3 farthest = search(bounds_[best]);
  for (size_t i = 0; i < bounds_.size(); ++i) {
    if (i == best || reaches[i] <= dot(farthest, direction)) continue;
    if (const glm::dvec3 point = search(bounds_[i]); dot(point - farthest, direction) > 0) farthest = point;
  }
  return farthest;
}

Box<double> bounds_of(std::span<const Instance> instances, Strays strays) {
  const Extremes extremes(instances, strays);
  Box<double> box;
  for (int axis = 0; axis < 3 && !instances.empty(); ++axis) {
    box.add(extremes.along(glm::dmat3(1)[axis]));
    box.add(extremes.along(-glm::dmat3(1)[axis]));
  }
  return box;
}

}  // namespace farframe
