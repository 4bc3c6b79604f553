#pragma once

#include <array>

#include "protocol/worker/stream_messages.h"
#include "server/api/stream/link_gauge.h"
#include "server/api/stream/video_rate.h"

namespace farframe {

// Decides when a stream's next frame may be drawn, and how good a draft can be for the time that drawing and the link
// take. Times are in milliseconds.
class StreamPace {
 public:
  // The output's quality is the best that a draft gets.
  explicit StreamPace(const Options& options);

  // 0 if there is room for a frame now, and infinite if that takes an acknowledgement.
  double wait(double now) const;
  uint32_t last_frame() const { return last_frame_; }
  message::StreamDraw plan_draft();

  // Returns the frame's number.
  uint32_t note_sent(const message::StreamFrame& frame, size_t bytes, bool is_final, double now);
  void note_ack(uint32_t frame, double now, double round_trip);
  // The client lacks a frame that the next would build on.
  void restart_video() { needs_key_ = true; }

 private:
  // One slow frame, as when a shader is compiled, is no reason to change.
  struct Cost {
    void add(double time) { latest = {latest[1], time}; }
    double value() const { return std::min(latest[0], latest[1]); }

    std::array<double, 2> latest{};
  };

  double allowance(const Cost& other) const;
  double spare_for_quality() const;
  void note_drawing(const message::StreamFrame& frame, double pixels);
  void choose_codec();

  bool is_adaptive_, decodes_vp9_;
  int best_quality_;
  size_t window_;
  LinkGauge link_;
  uint32_t last_frame_ = 0, first_frame_for_video_ = 0;
  Cost drawing_, sending_;
  double drawable_pixels_ = 1280 * 720;
  double sendable_pixels_ =
      2 * drawable_pixels_;  // As JPEG of the lowest quality. The best takes about twice the bytes.
  double last_pixels_ = 1, full_pixels_ = 1;
  double jpeg_bytes_a_pixel_ = 0;   // At the best quality, going by the last JPEG.
  std::optional<VideoRate> video_;  // While an adaptive stream's drafts are video.
  bool may_trace_ = false, needs_key_ = false, has_asked_for_video_ = false;
};

}  // namespace farframe
