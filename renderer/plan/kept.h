#pragma once

#include "base/background_cache.h"
#include "renderer/geometry/feature_edges.h"
#include "renderer/geometry/stroke_levels.h"
#include "renderer/plan/environments.h"
#include "renderer/plan/sections/cut_cache.h"
#include "renderer/plan/textures.h"
#include "renderer/plan/toolpaths.h"
#include "renderer/scene/mesh.h"

namespace farframe {

// What frames make from meshes and images and do not change. Each is kept for as long as its source exists.
struct Kept {
  void drop_unused() {
    textures.drop_unused();
    cuts.drop_unused();
    environments.drop_unused();
    corner_normals.drop_unused();
    tangents.drop_unused();
    edges.drop_unused();
    feature_edges.drop_unused();
    cloud_levels.drop_unused();
    line_levels.drop_unused();
    toolpaths.drop_unused();
  }

  TextureCache textures;
  CutCache cuts;
  WeakCache<EncodedImage, ReadyEnvironment> environments;
  WeakCache<Mesh, Buffer<glm::vec3>, std::optional<float>> corner_normals;  // By the option's crease angle.
  WeakCache<Mesh, Buffer<glm::vec4>, int> tangents;                         // By UV set.
  WeakCache<Mesh, Edges> edges;
  WeakCache<Mesh, FeatureEdges, std::optional<float>> feature_edges;  // By the option's crease angle.
  BackgroundCache<Mesh, CloudLevels> cloud_levels{make_cloud_levels};
  BackgroundCache<Mesh, LineLevels> line_levels{make_line_levels};
  ToolpathSurfaces toolpaths;
};

}  // namespace farframe
