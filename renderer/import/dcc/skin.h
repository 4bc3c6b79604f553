#pragma once

#include <span>
#include <vector>

#include "renderer/scene/mesh.h"

namespace farframe::dcc {

// Linear blend skinning in one pose: for each point, the weighted mean of the matrices of the joints that pull on it.
class Skin {
 public:
  // `unskinned` places the points that no joint pulls on.
  Skin(size_t points, const glm::dmat4& unskinned) : sums_(points, glm::dmat4(0)), unskinned_(unskinned) {}

  // `joint` leads from the mesh as it is stored to the world. A point that is out of range is passed over.
  void pull(size_t point, double weight, const glm::dmat4& joint) {
    if (point < sums_.size() && weight > 0) sums_[point] += joint * weight;
  }

  // Moves the positions and normals of `mesh` into world space. `points` has the point of each vertex.
  void apply(std::span<const uint32_t> points, Mesh& mesh) const;

 private:
  std::vector<glm::dmat4> sums_;  // The last element of each adds up the weights.
  glm::dmat4 unskinned_;
};

}  // namespace farframe::dcc
