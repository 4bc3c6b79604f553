#pragma once

#include <list>

#include "renderer/scene/model.h"

namespace farframe {

// The stored models and images that a worker used lately. Holding one also keeps what the renderer has made of it:
// decoded textures, prefiltered light, buffers on the device.
class ReadyAssets {
 public:
  using ModelPtr = std::shared_ptr<const Model>;
  using ImagePtr = std::shared_ptr<const EncodedImage>;

  // Each calls `load` unless it has the answer. The key must stand for everything else that the answer depends on.
  // Null is passed on and not kept.
  ModelPtr model(const std::string& key, const ModelOptions& options, const std::function<ModelPtr()>& load);
  ImagePtr image(const std::string& key, const std::function<ImagePtr()>& load);

  // Lets go of all that was made from this asset. A key starts with its asset's id.
  void forget(std::string_view asset);
  // Bytes. Those used longest ago are let go to stay within it.
  void set_budget(size_t budget);

 private:
  struct Entry {
    std::string key;
    std::optional<ModelOptions> options;  // Unset for an image.
    std::shared_ptr<const void> thing;
    size_t size;
  };
  struct Loan {
    std::string key;
    std::optional<ModelOptions> options;
    std::weak_ptr<const void> thing;
  };

  template <class Pointer>
  Pointer find_or_load(const std::string& key, const std::optional<ModelOptions>& options,
                       const std::function<Pointer()>& load);
  void trim();

  std::list<Entry> entries_;  // The one used last comes first.
  std::list<Loan> loans_;     // What is in use is shared, even if the budget has no room to keep it.
  size_t budget_ = 0, used_ = 0;
};

}  // namespace farframe
