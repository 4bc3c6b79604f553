#pragma once

#include <map>

#include "renderer/cpu/plan/frame.h"
#include "renderer/geometry/creased_normals.h"

namespace farframe {

// Normals for the meshes that have none, made only where the bands show a triangle large enough to look faceted.
class GeneratedNormals {
 public:
  GeneratedNormals(const Frame& frame, std::span<const Band> bands);

  // Null unless the drawable's normals are creased and some of them are needed.
  const CreasedNormals* of(size_t drawable) const { return by_drawable_[drawable]; }

 private:
  std::map<const Mesh*, CreasedNormals> by_mesh_;
  std::vector<CreasedNormals*> by_drawable_;
};

}  // namespace farframe
