#pragma once

#include <map>

#include "protocol/stream/client_messages.h"
#include "renderer/visibility/detail_levels.h"
#include "server/worker/live_scene.h"

namespace farframe {

// Holds the scenes of a worker's streams, and does what the parent asks for them.
class StreamJobs {
 public:
  StreamJobs(Channel& parent, Renderer& renderer, ReadyAssets& ready)
      : parent_(parent), renderer_(renderer), ready_(ready) {}

  // Returns false if the message is not about a stream.
  bool run(const Channel::Received& received);

 private:
  void take(const message::StreamInput& input, const Descriptor& file);
  message::StreamTaken apply(LiveScene& scene, const stream::Command& command, const Json& seq, bool is_replay);
  void draw_draft(const message::StreamDraw& request);
  void draw_final(const message::StreamDraw& request);
  void drop_unused();

  Channel& parent_;
  Renderer& renderer_;
  ReadyAssets& ready_;
  DetailLevels levels_;
  std::map<uint64_t, LiveScene> scenes_;
};

}  // namespace farframe
