#pragma once

#include "protocol/scene/scene_reader.h"
#include "renderer/draw/renderer.h"
#include "server/worker/job_sources.h"

namespace farframe {

// Leaves out all that takes rays. Returns whether there was any.
bool drop_traced_effects(Settings& settings);

// A stream's scene: its document, and what was read from it. A change that throws leaves it as it was.
class LiveScene {
 public:
  LiveScene(Channel& parent, Renderer& renderer, ReadyAssets& ready);
  ~LiveScene();

  // Reads the document, except for the parts that it shares with the last one.
  void set_document(Json document);
  // For a document that is known to be right. It is only read once it is needed.
  void restore_document(Json document);
  // These two leave the nodes alone, and take the place of the options that say the same.
  void set_camera(const Field& camera);
  void set_size(uint32_t width, uint32_t height);

  // Each throws if there is no scene yet.
  const Json& document() const;
  const Shot& shot();
  const Warnings& warnings();
  // True once for each time that the nodes were read.
  bool take_news_of_nodes();
  // Calls `use` with a copy of the shot, and the settings of its scene to change meanwhile.
  void with_variant(const std::function<void(Shot&, Settings&)>& use);

  OptionValues options;

 private:
  class WatchedSources;
  struct Reading;

  std::unique_ptr<Reading> read(const Json& document);
  Reading& reading();
  static void vary(Reading& reading, const std::function<void(Shot&, Settings&)>& use);

  Renderer& renderer_;
  message::Job no_job_;
  Descriptor no_input_;
  std::unique_ptr<WatchedSources> sources_;
  SceneReader reader_;
  std::optional<Json> document_;
  std::unique_ptr<Reading> reading_;
};

}  // namespace farframe
