#pragma once

#include <optional>

#include "renderer/geometry/topology.h"

namespace farframe {

// The edges of a triangle mesh that a line drawing may show. Those across a flat face are not among them.
struct FeatureEdges {
  struct Edge {
    uint32_t ends[2];
    uint32_t wings[2];  // The third vertex of the triangle on each side.
    enum class Kind : uint32_t { border, crease, smooth } kind;
  };

  std::vector<Buffer<Edge>> by_cluster;
};

// An edge is a crease where the surface folds and its shading is not smooth. `crease_angle` is as for creased_normals.
// If the mesh lists its own edges, those are the creases, and it has no borders.
FeatureEdges find_feature_edges(const Mesh& mesh, std::optional<float> crease_angle);

// The creases, and the smooth edges at which the surface turns away from an eye. That is in the mesh's own space: a
// position and 1, or a direction and 0.
Edges edges_to_draw(const Mesh& mesh, const FeatureEdges& features, const glm::vec4& eye, bool with_borders);

}  // namespace farframe
