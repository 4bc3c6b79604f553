#pragma once

#include <chrono>
#include <future>

#include "base/cancellation.h"
#include "server/worker/ready_assets.h"

namespace farframe {

// Reads stored models on threads of their own, so that a worker can draw for other streams while a large one loads.
class BackgroundLoads {
 public:
  using ModelPtr = ReadyAssets::ModelPtr;
  // No std::exception, so that nothing on its way takes it for a failure.
  struct Interrupted {};

  explicit BackgroundLoads(CancellationToken& token) : token_(token) {}

  // Gives what `load` gives, or throws Interrupted if the token asks. The load then goes on, for a later call with the
  // same key and options, so it must own all that it uses.
  ModelPtr await(const std::string& key, const ModelOptions& options, const std::function<ModelPtr()>& load);
  // Frees the models that nobody has come back for.
  void drop_unused();

 private:
  struct Load {
    std::string key;
    ModelOptions options;
    std::future<ModelPtr> model;
    std::chrono::steady_clock::time_point last_awaited;
  };

  void stop_if_interrupted() const;

  CancellationToken& token_;
  std::list<Load> loads_;
};

}  // namespace farframe
