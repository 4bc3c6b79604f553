#pragma once

#include "protocol/scene/scene_reader.h"
#include "protocol/stream/client_messages.h"
#include "protocol/stream/server_messages.h"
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

  // Reads the document, except for the parts that it shares with the last one. One that is known to be right is only
  // read once it is needed.
  void set_scene(const stream::NewScene& scene, bool is_known_good);
  // Takes what a patch made of the document. If more changes follow, it checks only the part that has changed, and the
  // whole is read once it is needed.
  void set_patched(Json document, bool more_follow);
  // For a document that is known to be right. It is only read once it is needed.
  void restore_document(Json document);
  // These two leave the nodes alone, and take the place of the options that say the same.
  void set_camera(const Field& camera);
  void set_size(uint32_t width, uint32_t height);
  // Returns the camera, if it was automatic and has been pinned so that it stays. If more changes follow, a slider's
  // move is only read once it is needed.
  std::optional<Json> set_options(const stream::NewOptions& changes, bool more_follow);

  // Each throws if there is no scene yet.
  stream::Loaded describe();
  // The same with the camera fitted, though it does not move. If the bounds are empty, it is the present one.
  stream::Loaded fit(const stream::FitCamera& request);
  const Json& document() const;
  // What brings another worker to this scene.
  stream::NewScene snapshot() const;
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
  struct Files;
  struct Reading;
  // At least what the scene counts against its limits.
  struct Size {
    void add(const Json& document, const Shot& shot);

    size_t nodes = 0, primitives = 0;
    size_t unread_bytes = 0;  // Of the parts that were checked since the whole was read.
  };

  void set_document(Json document);
  void move_sections();
  std::unique_ptr<Reading> read(const Json& document);
  std::unique_ptr<Reading> read_part(const ChangedPart& part);
  void check_new_images(Reading& reading);
  bool check_changed_part(const Json& document);
  Reading& reading();
  static void vary(Reading& reading, const std::function<void(Shot&, Settings&)>& use);

  Parent& parent_;
  Renderer& renderer_;
  ReadyAssets& ready_;
  BackgroundLoads& loads_;
  std::unique_ptr<Files> files_;
  std::optional<Json> document_;
  std::unique_ptr<Reading> reading_;
  std::optional<Size> size_;  // Set while there is no reading because of set_patched.
};

}  // namespace farframe
