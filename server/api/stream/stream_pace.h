#pragma once

#include <array>
#include <deque>

#include "protocol/worker/messages.h"

namespace farframe {

// Counts the frames in flight, and chooses how good a draft can be for the time that drawing and the link take.
// Times are in milliseconds.
class StreamPace {
 public:
  // `quality` is the best that a draft gets.
  StreamPace(bool is_adaptive, int quality) : is_adaptive_(is_adaptive), best_quality_(quality) {}

  bool has_room() const { return in_flight_.size() < 2; }
  uint32_t last_frame() const { return last_frame_; }
  message::StreamDraw plan_draft() const;

  // Returns the frame's number.
  uint32_t note_sent(const message::StreamFrame& frame, bool is_final, double now);
  void note_ack(uint32_t frame, double now, double round_trip);

 private:
  // One slow frame, as when a shader is compiled, is no reason to change.
  struct Cost {
    void add(double time) { latest = {latest[1], time}; }
    double value() const { return std::min(latest[0], latest[1]); }

    std::array<double, 2> latest{};
  };
  struct Flight {
    uint32_t frame;
    double sent;
    double pixels;  // As sendable_pixels_ counts them.
    bool is_final, tells_of_link;
  };

  double allowance(const Cost& other) const;

  bool is_adaptive_;
  int best_quality_;
  std::deque<Flight> in_flight_;
  uint32_t last_frame_ = 0;
  double round_trip_ = 0;
  Cost drawing_, sending_;
  double drawable_pixels_ = 1280 * 720;
  double sendable_pixels_ = 2 * drawable_pixels_;  // At the lowest quality. The best takes about twice the bytes.
  double last_pixels_ = 1;
  bool may_trace_ = false;
};

}  // namespace farframe
