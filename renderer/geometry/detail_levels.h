#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/weak_cache.h"
#include "renderer/geometry/instance_batches.h"
#include "renderer/geometry/simplify.h"
#include "renderer/scene/shot.h"

namespace farframe {

// Coarser copies of meshes, for frames that are only seen while the view moves. A large mesh is cut into pieces, so
// that its near side can be finer than its far side. They are built on threads of their own, at low priority, and
// kept for as long as their mesh exists.
class DetailLevels {
 public:
  // Starts on the meshes that are new, and returns at once.
  void prepare(std::span<const Instance> instances);

  // Swaps in the coarsest levels that are ready and whose error in the shot's view is small enough.
  // With `batches`, instances may be merged, and so lose their ids.
  void simplify(Shot& shot, float most_error_in_pixels, InstanceBatches* batches);

  void drop_unused();

 private:
  void build_waiting(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  WeakCache<Mesh, DetailPiecePtr> pieces_;  // Null until built.
  std::deque<std::weak_ptr<const Mesh>> waiting_;
  DetailPiecePtr latest_cut_;  // Of the last large mesh, in case the next is an edit of it.
  std::vector<std::jthread> builders_;
};

}  // namespace farframe
