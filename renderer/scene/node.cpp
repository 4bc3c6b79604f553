#include "renderer/scene/node.h"

#include <algorithm>
#include <unordered_map>

#include "base/limits.h"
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
    for (const Part& part : node.parts) size.primitives += part.mesh->primitive_count();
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
    above.transform *= node.transform;
    above.is_in_model |= node.holds_model;
    const bool is_numbered = part_ids && above.is_in_model;
    if (!node.name.empty() && (node.id || is_numbered)) above.name = &node.name;
    above.id = node.id ? *node.id : is_numbered && !node.parts.empty() ? part_ids->next() : above.id;
    for (const Part& part : node.parts) {
      if (part.mesh->primitive_count() == 0) continue;
      const glm::dmat4 transform = above.transform * translation_matrix(part.mesh->origin);
      if (!is_finite(transform[0] + transform[1] + transform[2] + transform[3])) {
        throw Error(ErrorCode::invalid_model, "a node's transform is infinite or not a number");
      }
      instances.push_back({&part, transform, above.id, above.name, above.is_in_model});
    }
    for (const NodePtr& child : node.children) collect(*child, above);
  }

  std::optional<FreeIds> part_ids;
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

glm::dvec3 farthest_point(std::span<const Instance> instances, const glm::dvec3& direction, Strays strays) {
  const auto local_direction = [&](const Instance& instance) { return direction * glm::dmat3(instance.transform); };
  const auto bound = [&](const Instance& instance) {
    if (strays == Strays::left_out && instance.part->is_stray) return -std::numeric_limits<double>::infinity();
    const Box<float>& box = instance.part->mesh->bounds;
    return Box<double>{box.min, box.max}.reach(local_direction(instance)) +
           dot(direction, glm::dvec3(instance.transform[3]));
  };
  const auto search = [&](const Instance& instance) {
    const glm::dvec3 local = local_direction(instance);
    const glm::dvec3 unit = local == glm::dvec3(0) ? local : normalize(local);
    return transform_point(instance.transform, farthest_vertex(*instance.part->mesh, unit));
  };
  const Instance& best = *std::ranges::max_element(instances, {}, bound);
  glm::dvec3 farthest = search(best);
  for (const Instance& instance : instances) {
    if (&instance == &best || bound(instance) <= dot(farthest, direction)) continue;
    if (const glm::dvec3 point = search(instance); dot(point - farthest, direction) > 0) farthest = point;
  }
  return farthest;
}

Box<double> bounds_of(std::span<const Instance> instances, Strays strays) {
  Box<double> box;
  for (int axis = 0; axis < 3 && !instances.empty(); ++axis) {
    box.add(farthest_point(instances, glm::dmat3(1)[axis], strays));
    box.add(farthest_point(instances, -glm::dmat3(1)[axis], strays));
  }
  return box;
}

}  // namespace farframe
