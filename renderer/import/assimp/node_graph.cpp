#include "renderer/import/assimp/node_graph.h"

#include <algorithm>
#include <utility>

#include "renderer/scene/error.h"
#include "renderer/scene/limits.h"

namespace farframe::assimp {
namespace {

struct Size {
  size_t nodes = 0;  // Zero until it is measured.
  size_t height = 0;
  bool entered = false;
};

Size measure(const NodeGraph& graph, size_t node, size_t depth, std::vector<Size>& sizes) {
  // Each of assimp's nodes takes over a kilobyte.
  constexpr size_t most_nodes = limits::nodes / 4;
  check_depth(depth + sizes[node].height);
  if (sizes[node].nodes > 0) return sizes[node];
  if (std::exchange(sizes[node].entered, true)) throw Error(ErrorCode::invalid_model, "a node contains itself");
  Size size{.nodes = 1};
  for (const size_t child : graph[node]) {
    const Size below = measure(graph, child, depth + 1, sizes);
    size = {size.nodes + below.nodes, std::max(size.height, below.height + 1)};
    if (size.nodes > most_nodes)
      throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", most_nodes);
  }
  return sizes[node] = size;
}

}  // namespace

void check_node_graph(const NodeGraph& graph, size_t root) {
  std::vector<Size> sizes(graph.size());
  measure(graph, root, 0, sizes);
}

void check_depth(size_t depth) {
  if (depth > limits::node_depth)
    throw Error(ErrorCode::limit_exceeded, "nodes are nested more than {} deep", limits::node_depth);
}

}  // namespace farframe::assimp
