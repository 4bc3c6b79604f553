#pragma once

#include <atomic>

#include "base/background_cache.h"
#include "renderer/geometry/instance_batches.h"
#include "renderer/geometry/simplify.h"
#include "renderer/scene/shot.h"

namespace farframe {

// Coarser copies of meshes, for frames that are only seen while the view moves. A large mesh is cut into pieces, so
// that its near side can be finer than its far side. They are built on threads of their own, at low priority, and
// kept for as long as their mesh exists.
class DetailLevels {
 public:
  DetailLevels();

  // Swaps in the coarsest levels that are ready and whose error in the shot's view is small enough.
  // It starts on the meshes that are new. With `batches`, instances may be merged, and so lose their ids.
  void simplify(Shot& shot, float most_error_in_pixels, InstanceBatches* batches);

  void drop_unused();

 private:
  DetailPiecePtr find_or_start(const Part& part);
  DetailPiece make(const Mesh& mesh, const std::function<bool()>& is_wasted);

  std::atomic<DetailPiecePtr> latest_cut_;  // Of the last large mesh, in case the next is an edit of it.
  BackgroundCache<Mesh, DetailPiece> pieces_;
};

}  // namespace farframe
