#pragma once

#include "base/weak_cache.h"
#include "renderer/renderer.h"
#include "server/worker/pick/edge_graph.h"

namespace farframe {

constexpr int snap_radius = 8;  // Pixels.

using EdgeGraphs = WeakCache<Mesh, EdgeGraph>;

struct Snap {
  uint32_t instance;
  glm::dvec3 position;
  bool is_corner;
};

// The corner that shows nearest to the middle of the shot's view, within snap_radius, or else the nearest point of an
// edge. Each instance's id is its place in the shot, and `maps` is what the renderer measures for it.
std::optional<Snap> snap(Renderer& renderer, const Shot& shot, const SurfaceMaps& maps, EdgeGraphs& graphs);

}  // namespace farframe
