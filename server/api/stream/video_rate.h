#pragma once

namespace farframe {

// Chooses the quality and the size of a stream's video, so that its frames fill the link. Quality follows each frame.
// Size follows slowly, since every change of it costs a key frame.
class VideoRate {
 public:
  VideoRate(int best_quality, double drawable_pixels);

  int quality() const { return static_cast<int>(quality_); }
  double most_pixels() const { return most_pixels_; }

  // For a frame that is no key frame. `load` is the time that the link takes for it, over the time that it may take.
  void note(double pixels, double load, double drawable_pixels);

 private:
  double best_quality_, lowest_quality_, quality_;
  double sendable_pixels_, most_pixels_;
  int frames_too_large_ = 0, frames_starved_ = 0, frames_at_ease_ = 0, frames_at_size_ = 0;
};

}  // namespace farframe
