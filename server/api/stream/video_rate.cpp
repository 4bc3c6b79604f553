#include "server/api/stream/video_rate.h"

#include <algorithm>
#include <cmath>

namespace farframe {
namespace {

// An encoder's memory and time grow with the picture.
constexpr double most_video_pixels = 1920 * 1080, fewest_pixels = 320 * 180;
constexpr double good_quality = 60, quality_for_twice_the_bytes = 16;
constexpr int frames_to_shrink = 6, frames_to_grow = 30;

}  // namespace

VideoRate::VideoRate(int best_quality, double drawable_pixels)
    : best_quality_(best_quality),
      lowest_quality_(std::min(best_quality, 30)),
      quality_(std::min(best_quality_, good_quality)),
      sendable_pixels_(most_video_pixels),
      most_pixels_(std::min(drawable_pixels, sendable_pixels_)) {}

void VideoRate::note(double pixels, double load, double drawable_pixels) {
  constexpr double wanted_load = 0.8;
  // A third of the way, since a better frame must also make up for the one before, and so overshoots.
  const double step = quality_for_twice_the_bytes * std::log2(wanted_load / std::max(load, 0.01)) / 3;
  quality_ = std::clamp(quality_ + std::min(step, 2.0), lowest_quality_, best_quality_);

  const auto count = [](int& frames, bool holds) { return frames = holds ? frames + 1 : 0; };
  if (count(frames_starved_, quality_ == lowest_quality_ && load > 1) >= frames_to_shrink)
    sendable_pixels_ = std::max(fewest_pixels, pixels * std::clamp(0.6 / load, 0.2, 0.6));
  if (count(frames_at_ease_, quality_ >= std::min(best_quality_, good_quality)) >= frames_to_grow)
    sendable_pixels_ = std::clamp(1.7 * pixels, sendable_pixels_, most_video_pixels);

  const double wanted = std::min(drawable_pixels, sendable_pixels_);
  const bool must_shrink = count(frames_too_large_, wanted < 0.98 * pixels) >= frames_to_shrink;
  if (must_shrink || (++frames_at_size_ >= frames_to_grow && wanted > most_pixels_)) {
    most_pixels_ = wanted;
    frames_too_large_ = frames_starved_ = frames_at_ease_ = frames_at_size_ = 0;
  }
}

}  // namespace farframe
