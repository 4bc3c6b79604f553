#pragma once

#include "protocol/scene/sources.h"

namespace farframe::fuzz {

// Reads data: URIs. Any other source is one triangle, or an image without bytes.
class InlineSources : public Sources {
 public:
  std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) override;
  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override;

 private:
  // A scene points into its models.
  std::vector<std::shared_ptr<const Model>> models_;
};

}  // namespace farframe::fuzz
