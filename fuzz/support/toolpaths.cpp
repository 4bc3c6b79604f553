#include "fuzz/support/toolpaths.h"

#include "fuzz/support/target.h"
#include "renderer/geometry/beads/surface.h"

namespace farframe::fuzz {

void walk_toolpaths(const Model& model) {
  expect(model.layers > 0, "a print has a layer");
  for (const Instance& instance : flatten(*model.root)) {
    const Mesh& toolpath = *instance.part->mesh;
    expect(toolpath.beads.size() == toolpath.positions.size(), "each vertex has a bead");
    for (const glm::vec2& bead : toolpath.beads)
      expect(is_finite(bead) && bead.x > 0 && bead.y > 0, "a bead has a size");
    const std::vector<ToolpathLayer> layers = find_layers(toolpath);
    const float width = typical_bead(layers).x;
    for (const BeadDetail& detail : {BeadDetail{width / 32, 1, 1, false}, BeadDetail{width, 0, 0, false}}) {
      for (const MeshPtr& piece : make_bead_surface(toolpath, layers, detail)) {
        for (const glm::vec3& position : piece->positions) expect(is_finite(position), "a bead's vertex is finite");
        for (const glm::vec3& normal : piece->normals) expect(is_finite(normal), "a bead's normal is finite");
      }
    }
  }
}

}  // namespace farframe::fuzz
