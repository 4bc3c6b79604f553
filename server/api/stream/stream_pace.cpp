#include "server/api/stream/stream_pace.h"

#include <algorithm>
#include <cmath>

namespace farframe {
namespace {

// What a frame may take to draw, or to send, with a little to spare at 30 frames a second.
constexpr double frame_time = 26, frame_interval = 30;
constexpr double fewest_pixels = 320 * 180;
constexpr int lowest_quality = 45;

// Falls at once, and climbs back with care. `used` is what the measured frame had.
double adjusted(double pixels, double used, double cost, double allowance) {
  const double load = cost / allowance;
  if (load > 1) return std::max(fewest_pixels, std::min(pixels, used * std::max(0.25, 0.95 / load)));
  return load < 0.75 ? std::max(pixels, used * std::min(1.7, 0.95 / std::max(load, 0.01))) : pixels;
}

}  // namespace

StreamPace::StreamPace(const Options& options)
    : is_adaptive_(options.adaptive),
      decodes_vp9_(options.decodes_vp9),
      best_quality_(options.output.quality),
      window_(options.window) {}

// Two frames keep a short link busy, and can't make much of a queue. Any more are sent only as the link comes free.
double StreamPace::wait(double now) const {
  const size_t in_flight = link_.in_flight().size();
  if (in_flight >= window_) return INFINITY;
  return in_flight < 2 ? 0 : link_.wait(now, std::min(drawing_.value(), frame_time));
}

// Drawing a frame, sending it and hearing back must take no longer than the window's frames do. On a link too long for
// that, it is enough that the first two add little to the third.
double StreamPace::allowance(const Cost& other) const {
  const auto window = static_cast<double>(std::max<size_t>(window_, 2));
  const double round_trip = link_.round_trip();
  const double both = std::max({std::min(window * frame_interval - round_trip, 2 * frame_interval), 0.85 * frame_time,
                                0.4 * round_trip / window});
  return std::min(std::max(both - other.value(), both / 2), std::max(frame_time, both / 2));
}

// From 0, for JPEG of the lowest quality, to 1 for the best.
double StreamPace::spare_for_quality() const {
  return std::clamp(sendable_pixels_ / last_pixels_ - 1, 0.0, 1.0);
}

message::StreamDraw StreamPace::plan_draft() {
  has_asked_for_video_ = video_.has_value();
  if (!is_adaptive_)
    return {.quality = best_quality_, .most_error = 0.9f, .is_video = decodes_vp9_, .needs_key = needs_key_};
  const int worst = std::min(best_quality_, lowest_quality);
  // A frame that is small and still slow is held up by its triangles.
  const double coarseness = std::clamp(std::sqrt(1280 * 720 / drawable_pixels_), 1.0, 3.0);
  const bool is_shrunk = drawable_pixels_ < 1.5 * last_pixels_;
  return {
      .most_pixels = static_cast<size_t>(video_ ? video_->most_pixels() : std::min(drawable_pixels_, sendable_pixels_)),
      .quality = video_ ? video_->quality() : worst + static_cast<int>(spare_for_quality() * (best_quality_ - worst)),
      .most_error = is_shrunk ? static_cast<float>(coarseness) : 1,
      .may_trace = may_trace_,
      .is_video = video_.has_value(),
      .needs_key = needs_key_};
}

void StreamPace::note_drawing(const message::StreamFrame& frame, double pixels) {
  if (frame.is_traced && frame.milliseconds > frame_time) {
    may_trace_ = false;
    return;
  }
  // Scaled to this frame's size, so that a slow large frame is not held against a small one.
  drawing_.latest[1] *= pixels / last_pixels_;
  drawing_.add(frame.milliseconds);
  drawable_pixels_ = adjusted(drawable_pixels_, pixels, drawing_.value(), allowance(sending_));
  last_pixels_ = pixels;
}

uint32_t StreamPace::note_sent(const message::StreamFrame& frame, size_t bytes, bool is_final, double now) {
  const double pixels = static_cast<double>(frame.width) * frame.height;
  LinkGauge::Flight flight{.frame = ++last_frame_, .bytes = bytes, .sent = now, .is_final = is_final};
  if (is_final) {
    // A draft takes about a third of the final picture's time.
    may_trace_ = frame.milliseconds < 3 * frame_time;
  } else if (frame.is_key) {
    // It costs several times what those after it will.
    needs_key_ = false;
  } else if (frame.is_video) {
    note_drawing(frame, pixels);
    sending_.add(link_.time_for(static_cast<double>(bytes)));
    if (video_) video_->note(pixels, sending_.latest[1] / allowance(drawing_), drawable_pixels_);
  } else {
    if (has_asked_for_video_) {
      // The worker had no room for an encoder.
      video_.reset();
      first_frame_for_video_ = last_frame_ + 60;
    }
    jpeg_bytes_a_pixel_ = static_cast<double>(bytes) / pixels * 2 / (1 + spare_for_quality());
    note_drawing(frame, pixels);
    // A draft that waits behind a final picture says nothing about drafts.
    if (link_.in_flight().empty() || !link_.in_flight().back().is_final)
      flight.jpeg_pixels = std::clamp(sendable_pixels_, pixels, 2 * pixels);
  }
  if (!is_final) full_pixels_ = static_cast<double>(frame.full_pixels);
  link_.note_sent(flight);
  return last_frame_;
}

void StreamPace::note_ack(uint32_t frame, double now, double round_trip) {
  const std::optional<LinkGauge::Flight> flight = link_.note_ack(frame, now, round_trip);
  if (flight && flight->jpeg_pixels > 0) {
    sending_.add(now - flight->sent - link_.round_trip());
    sendable_pixels_ = adjusted(sendable_pixels_, flight->jpeg_pixels, sending_.value(), allowance(drawing_));
  }
  if (is_adaptive_ && decodes_vp9_ && link_.is_measured() && last_frame_ >= first_frame_for_video_) choose_codec();
}

// Video takes a tenth of the bytes, but longer to make. So it is for when JPEG would have to give up much of its
// quality.
void StreamPace::choose_codec() {
  const double pixels = std::min(drawable_pixels_, full_pixels_);
  const double jpeg_load = link_.time_for(jpeg_bytes_a_pixel_ * pixels) / allowance(drawing_);
  if (!video_ && jpeg_load > 1.4) video_.emplace(best_quality_, drawable_pixels_);
  if (video_ && jpeg_load < 0.7) {
    video_.reset();
    sendable_pixels_ = 2 * pixels;
  }
}

}  // namespace farframe
