#include "server/api/stream/stream_pace.h"

#include <algorithm>
#include <cmath>

namespace farframe {
namespace {

// What a frame may take to draw, or to send, with a little to spare at 30 frames a second.
constexpr double frame_time = 26;
constexpr double fewest_pixels = 320 * 180;
constexpr int lowest_quality = 45;

// Falls at once, and climbs back with care. `used` is what the measured frame had.
double adjusted(double pixels, double used, double cost, double allowance) {
  const double load = cost / allowance;
  if (load > 1) return std::max(fewest_pixels, std::min(pixels, used * std::max(0.25, 0.95 / load)));
  return load < 0.75 ? std::max(pixels, used * std::min(1.7, 0.95 / std::max(load, 0.01))) : pixels;
}

}  // namespace

// With two frames in flight, drawing one, sending it and hearing back must take no longer than two frames' time. On a
// link too long for that, it is enough that the first two add little to the third.
double StreamPace::allowance(const Cost& other) const {
  const double both = std::max({2 * frame_time + 8 - round_trip_, 0.85 * frame_time, round_trip_ / 5});
  return std::min(std::max(both - other.value(), both / 2), std::max(frame_time, both / 2));
}

message::StreamDraw StreamPace::plan_draft() const {
  if (!is_adaptive_) return {.quality = best_quality_, .most_error = 0.9f};
  const double spare = std::clamp(sendable_pixels_ / last_pixels_ - 1, 0.0, 1.0);
  const int worst = std::min(best_quality_, lowest_quality);
  // A frame that is small and still slow is held up by its triangles.
  const double coarseness = std::clamp(std::sqrt(1280 * 720 / drawable_pixels_), 1.0, 3.0);
  const bool is_shrunk = drawable_pixels_ < 1.5 * last_pixels_;
  return {.most_pixels = static_cast<size_t>(std::min(drawable_pixels_, sendable_pixels_)),
          .quality = worst + static_cast<int>(spare * (best_quality_ - worst)),
          .most_error = is_shrunk ? static_cast<float>(coarseness) : 1,
          .may_trace = may_trace_};
}

uint32_t StreamPace::note_sent(const message::StreamFrame& frame, bool is_final, double now) {
  const double pixels = static_cast<double>(frame.width) * frame.height;
  if (is_final) {
    // A draft takes about a third of the final picture's time.
    may_trace_ = frame.milliseconds < 3 * frame_time;
  } else if (frame.is_traced && frame.milliseconds > frame_time) {
    may_trace_ = false;
  } else {
    // Scaled to this frame's size, so that a slow large frame is not held against a small one.
    drawing_.latest[1] *= pixels / last_pixels_;
    drawing_.add(frame.milliseconds);
    drawable_pixels_ = adjusted(drawable_pixels_, pixels, drawing_.value(), allowance(sending_));
    last_pixels_ = pixels;
  }
  // A draft that waits behind a final picture says nothing about drafts.
  const bool tells_of_link = !is_final && (in_flight_.empty() || !in_flight_.back().is_final);
  in_flight_.push_back({++last_frame_, now, std::clamp(sendable_pixels_, pixels, 2 * pixels), is_final, tells_of_link});
  return last_frame_;
}

void StreamPace::note_ack(uint32_t frame, double now, double round_trip) {
  for (; !in_flight_.empty() && in_flight_.front().frame <= frame; in_flight_.pop_front()) {
    const Flight& flight = in_flight_.front();
    if (flight.frame != frame || !flight.tells_of_link) continue;
    round_trip_ = std::min(round_trip, now - flight.sent);
    sending_.add(now - flight.sent - round_trip_);
    sendable_pixels_ = adjusted(sendable_pixels_, flight.pixels, sending_.value(), allowance(drawing_));
  }
}

}  // namespace farframe
