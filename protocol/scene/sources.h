#pragma once

#include "renderer/scene/model.h"

namespace farframe {

// Where a scene's models and images come from. A source is a data: URI, an asset id or a path.
// Each function throws an Error if there is no such thing.
class Sources {
 public:
  virtual ~Sources() = default;
  virtual std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) = 0;
  // `pointer` is its place in the scene.
  virtual std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) = 0;
};

}  // namespace farframe
