#pragma once

#include "renderer/geometry/cutting/subtract.h"
#include "renderer/import/threemf/project.h"

namespace farframe::threemf {

// An object or one of its volumes, at its place in its parent.
struct Body {
  Node node;
  MaterialPtr core;  // What it is made of beneath any paint. Null is the default material.
  VolumeRole role = VolumeRole::solid;
};

// For the objects of one file, which share a limit.
class NegativeCutter {
 public:
  // Cuts an object's negative volumes out of its solid ones, and returns those. One that can't be cut is a warning, and
  // leaves its solid with no known volume.
  std::vector<Body> cut(std::vector<Body> volumes, Warnings& warnings);

 private:
  CuttingBudget budget_;
  std::map<MeshPtr, std::shared_ptr<const StatedMeasures>> uncut_;  // By a solid's first mesh.
};

}  // namespace farframe::threemf
