#pragma once

#include <map>

#include "renderer/cpu/find/finder.h"
#include "renderer/geometry/creased_normals.h"
#include "renderer/plan/frame.h"

namespace farframe {

// Smooth normals for large meshes that have none. Making them all would cost more than drawing such a mesh, and a
// triangle of about a pixel looks the same flat. So the bands' ids are scanned for triangles that fill a few pixels in
// a row, and only those, and the see-through ones, get normals. The instances of a mesh share them.
class GeneratedNormals {
 public:
  // If they are, every band must be found before any is gathered.
  static bool are_needed(const Frame& frame);

  GeneratedNormals(const Frame& frame, std::span<const Band> bands);

  // Null unless the drawable's normals are creased and some of them are needed.
  const CreasedNormals* of(size_t drawable) const { return by_drawable_[drawable]; }

 private:
  std::map<const Mesh*, CreasedNormals> by_mesh_;
  std::vector<CreasedNormals*> by_drawable_;
};

}  // namespace farframe
