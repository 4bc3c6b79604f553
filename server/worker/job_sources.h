#pragma once

#include <map>

#include "protocol/scene/sources.h"
#include "protocol/worker/channel.h"

namespace farframe {

// Loads what one job's scene names, each source once.
class JobSources : public Sources {
 public:
  explicit JobSources(Channel& parent) : parent_(parent) {}

  std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) override;
  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override;

 private:
  Bytes open(std::string_view source);

  Channel& parent_;
  std::map<std::string, std::shared_ptr<const Model>, std::less<>> models_;
  std::map<std::string, std::shared_ptr<const EncodedImage>, std::less<>> images_;
};

}  // namespace farframe
