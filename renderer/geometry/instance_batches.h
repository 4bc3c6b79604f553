#pragma once

#include <functional>

#include "renderer/scene/shot.h"

namespace farframe {

// Drawing an instance costs as much as drawing some fifty triangles. So in a moving frame of many, neighbours that
// have one material and few triangles at their level of detail are drawn as one mesh. A few such meshes are made in
// each frame, as the view calls for them. It serves one list of instances, in any view.
class InstanceBatches {
 public:
  // Adds the meshes that draw an instance within an error, in world units. Returns false if they are not ready yet.
  using LevelChooser = std::function<bool(const Instance&, double, std::vector<MeshPtr>&)>;

  // Puts merged meshes in place of some of the shot's instances. They come first, and it returns how many.
  size_t merge(Shot& shot, float most_error_in_pixels, const LevelChooser& choose);

 private:
  struct Batch {
    std::vector<uint32_t> members;
    Box<double> bounds;
    std::optional<int> step;     // Of the error that it was last looked at for.
    std::shared_ptr<Part> part;  // Null if its members then had too many triangles.
    size_t triangles = 0;        // In the part.
  };

  void group(std::span<const Instance> instances);

  std::vector<Batch> batches_;
  size_t frames_ = 0;
  size_t triangles_ = 0;  // In all merged meshes.
};

}  // namespace farframe
