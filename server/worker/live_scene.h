#pragma once

#include "protocol/scene/scene_reader.h"
#include "renderer/geometry/instance_batches.h"
#include "renderer/renderer.h"
#include "server/worker/background_loads.h"
#include "server/worker/changed_part.h"
#include "server/worker/job_sources.h"

namespace farframe {

// Leaves out all that takes rays. Returns whether there was any.
bool drop_traced_effects(Settings& settings);

// A stream's scene: its document, and what was read from it. A change that throws leaves it as it was.
class LiveScene {
 public:
  LiveScene(Parent& parent, Renderer& renderer, ReadyAssets& ready, BackgroundLoads& loads);
  ~LiveScene();

  // Reads the document, except for the parts that it shares with the last one.
  void set_document(Json document);
  // Takes what a patch made of the document. If more changes follow, it checks only the part that has changed, and the
  // whole is read once it is needed.
  void set_patched(Json document, bool more_follow);
  // For a document that is known to be right. It is only read once it is needed.
  void restore_document(Json document);
  // These two leave the nodes alone, and take the place of the options that say the same.
  void set_camera(const Field& camera);
  void set_size(uint32_t width, uint32_t height);

  // Each throws if there is no scene yet.
  const Json& document() const;
  const Shot& shot();
  const Warnings& warnings();
  // For the instances of `shot`.
  InstanceBatches& batches();
  // Whether the document names this asset.
  bool names(std::string_view asset) const;
  // True once for each time that the nodes were read.
  bool take_news_of_nodes();
  // Calls `use` with a copy of the shot, and the settings of its scene to change meanwhile.
  void with_variant(const std::function<void(Shot&, Settings&)>& use);

  OptionValues options;

 private:
  class WatchedSources;
  struct Reading;
  // At least what the scene counts against its limits.
  struct Size {
    void add(const Json& document, const Shot& shot);

    size_t nodes = 0, primitives = 0;
    size_t unread_bytes = 0;  // Of the parts that were checked since the whole was read.
  };

  std::unique_ptr<Reading> read(const Json& document);
  std::unique_ptr<Reading> read_part(const ChangedPart& part);
  void check_new_images(Reading& reading);
  bool check_changed_part(const Json& document);
  Reading& reading();
  static void vary(Reading& reading, const std::function<void(Shot&, Settings&)>& use);

  Renderer& renderer_;
  message::Job no_job_;
  Descriptor no_input_;
  std::unique_ptr<WatchedSources> sources_;
  SceneReader reader_;
  std::optional<Json> document_;
  std::unique_ptr<Reading> reading_;
  std::optional<Size> size_;  // Set while there is no reading because of set_patched.
};

}  // namespace farframe
