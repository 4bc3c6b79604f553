#pragma once

#include "renderer/scene/node.h"

namespace farframe {

// Finds the vertices that stick out of some instances, which must outlast it.
class Extremes {
 public:
  Extremes(std::span<const Instance> instances, Strays strays);

  // The vertex that lies farthest along `direction`, in world space. There must be an instance that counts.
  glm::dvec3 along(const glm::dvec3& direction) const;

 private:
  // An instance's box in the world, by its middle and half of each side.
  struct Bound {
    glm::dvec3 middle;
    glm::dmat3 halves;
    const Instance* instance;
  };

  std::vector<Bound> bounds_;
};

}  // namespace farframe
