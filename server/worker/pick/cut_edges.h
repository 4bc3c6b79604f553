#pragma once

#include "renderer/scene/scene.h"
#include "server/worker/pick/edge_graph.h"

namespace farframe {

// The edges of an instance once the sections have cut it: what is left of `whole`, and the cuts' outlines. Empty if no
// section reaches its bounds.
std::optional<EdgeGraph> cut_edges(const Instance& instance, const EdgeGraph& whole, std::span<const Section> sections);

}  // namespace farframe
