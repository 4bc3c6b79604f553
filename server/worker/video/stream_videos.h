#pragma once

#include <chrono>
#include <list>

#include "protocol/worker/stream_messages.h"
#include "renderer/image/video/vp9.h"

namespace farframe {

// The encoders of a worker's streams. Each takes about 100 bytes a pixel, so those of streams at rest are let go, at
// the price of a key frame.
class StreamVideos {
 public:
  // Sets the frame's `is_video` and `is_key`. Empty if other streams' encoders leave no room.
  std::optional<std::string> encode(const message::StreamDraw& request, const Image& image,
                                    message::StreamFrame& frame);
  void end(uint64_t stream);

 private:
  using Clock = std::chrono::steady_clock;
  struct Video {
    Video(uint64_t id, const Image& image);

    uint64_t stream;
    size_t pixels;
    Vp9Encoder encoder;
    Clock::time_point used;
  };

  bool make_room(size_t pixels);

  std::list<Video> videos_;  // The one used last comes first.
};

}  // namespace farframe
