#pragma once

#include <list>

#include "base/weak_cache.h"
#include "renderer/geometry/beads/surface.h"
#include "renderer/scene/shot.h"

namespace farframe {

// Turns toolpaths into triangles that suit the view. The last few surfaces of each are kept for as long as it exists.
class ToolpathSurfaces {
 public:
  // The meshes to draw in place of an instance whose mesh has `beads`.
  std::vector<MeshPtr> of(const Instance& instance, const Shot& shot);

  void drop_unused() { toolpaths_.drop_unused(); }

 private:
  struct Toolpath {
    std::vector<ToolpathLayer> layers;
    glm::vec2 bead;
    std::list<std::pair<BeadDetail, std::vector<MeshPtr>>> surfaces;  // The latest first.
  };

  WeakCache<Mesh, std::unique_ptr<Toolpath>> toolpaths_;
};

}  // namespace farframe
