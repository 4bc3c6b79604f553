#pragma once

#include <map>

#include "protocol/stream/client_messages.h"
#include "renderer/geometry/detail_levels.h"
#include "server/worker/live_scene.h"
#include "server/worker/pick/pick.h"
#include "server/worker/video/stream_videos.h"

namespace farframe {

// Holds the scenes of a worker's streams, and does what the parent asks for them.
//
// A picture that is interrupted is suspended: its drawing stays on the stack, and the parent's next requests are served
// from within its cancellation point, until the parent asks for the same picture again.
class StreamJobs {
 public:
  StreamJobs(Parent& parent, Renderer& renderer, ReadyAssets& ready);

  // Takes any message but a Job, and answers it, if only with Failed.
  void serve(Channel::Received received);

 private:
  // Returns a message that came while a picture was suspended, and ended that picture.
  std::optional<Channel::Received> answer(const Channel::Received& received);
  void run(const Channel::Received& received);
  void give_way(const message::StreamDraw& request, message::StreamFrame& frame);
  Descriptor encode_frame(const message::StreamDraw& request, const Shot& shot, message::StreamFrame& frame);
  void check(const message::StreamCheck& request) const;
  void take(const message::StreamInput& input, const Descriptor& file);
  message::StreamTaken apply(LiveScene& scene, const stream::Command& command, const Json& seq,
                             const message::StreamInput& input);
  void draw_draft(const message::StreamDraw& request);
  void draw_final(const message::StreamDraw& request);
  void drop_unused();

  Parent& parent_;
  Renderer& renderer_;
  ReadyAssets& ready_;
  BackgroundLoads loads_;
  DetailLevels levels_;
  StreamVideos videos_;
  EdgeGraphs edge_graphs_;
  bool has_suspended_picture_ = false;
  std::map<uint64_t, LiveScene> scenes_;
};

}  // namespace farframe
