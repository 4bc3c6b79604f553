#pragma once

#include <memory>
#include <string>

#include "renderer/image/image.h"

namespace farframe {

// Makes a file from pictures of one size. The same pictures always give the same bytes.
class VideoWriter {
 public:
  virtual ~VideoWriter() = default;

  virtual void add(Image frame) = 0;
  // There must be a frame.
  virtual std::string finish() = 0;
};

// VP9. `quality` runs from 1 to 100.
std::unique_ptr<VideoWriter> make_webm_writer(double seconds_a_frame, int quality, bool with_alpha);

// It loops for ever. It holds every frame until the end, since they share one palette. Alpha is rounded to all or
// nothing.
std::unique_ptr<VideoWriter> make_gif_writer(double seconds_a_frame);

}  // namespace farframe
