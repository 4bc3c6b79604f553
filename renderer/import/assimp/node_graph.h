#pragma once

#include <cstddef>
#include <vector>

namespace farframe::assimp {

// For each node, the nodes under it.
using NodeGraph = std::vector<std::vector<size_t>>;

// assimp copies out every instance by recursion, with no limit. This refuses what it would not survive: a loop, too
// deep a tree, or too many nodes.
void check_node_graph(const NodeGraph& graph, size_t root);

// Refuses a tree that has reached this depth, if it is past the limit.
void check_depth(size_t depth);

}  // namespace farframe::assimp
