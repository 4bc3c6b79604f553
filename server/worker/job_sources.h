#pragma once

#include <map>

#include "protocol/scene/sources.h"
#include "server/worker/parent_files.h"
#include "server/worker/ready_assets.h"
#include "server/worker/scene_file.h"

namespace farframe {

// Loads one job's input and what it names, each source once.
class JobSources : public Sources {
 public:
  JobSources(const message::Job& job, const Descriptor& input, Parent& parent, ReadyAssets& ready)
      : job_(job), input_(input), parent_(parent), ready_(ready) {}

  const Bytes& input();
  // One of the two is set.
  struct Subject {
    std::shared_ptr<const Model> model;
    std::optional<Json> scene;
  };
  // With a `time`, a model is posed at that second, and is not kept ready.
  Subject read_input(std::optional<double> time = {});

  std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) override;
  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override;

  // Lets go of what has not been asked for since the last call, so that many views don't add up.
  void drop_unused();

 private:
  struct Opened {
    std::function<Bytes()> read;  // Not called for what is ready.
    std::string name;
    std::string key;  // For ReadyAssets. Empty unless it is stored.
    std::shared_ptr<Folder> folder = std::make_shared<Folder>();
  };
  template <class Thing>
  struct Loaded {
    std::shared_ptr<const Thing> thing;
    ModelOptions options;
    bool is_in_use = true;
  };

  // Calls `load` for a stored model that is not ready. `load` owns all that it uses, unless the scene came in a bundle.
  virtual ReadyAssets::ModelPtr load_stored(const std::string& /*key*/, const ModelOptions& /*options*/,
                                            const std::function<ReadyAssets::ModelPtr()>& load) {
    return load();
  }
  Opened open(std::string_view source);
  // The option may also name a file in the input's zip or form, or in the zip of a stored model that is shown.
  Opened open_environment(std::string_view source);
  Opened ask_parent(std::string_view source);
  // `asset` is the bundle's id, if it is stored.
  std::optional<Opened> open_in(const std::shared_ptr<Folder>& bundle, const std::string& asset,
                                std::string_view source) const;

  const message::Job& job_;
  const Descriptor& input_;
  Parent& parent_;
  ReadyAssets& ready_;
  std::optional<Bytes> input_bytes_;
  std::shared_ptr<Folder> bundle_;  // If the scene came in one.
  std::string scene_path_;
  std::multimap<std::string, Loaded<Model>, std::less<>> models_;
  std::map<std::string, Loaded<EncodedImage>, std::less<>> images_;
};

}  // namespace farframe
