#pragma once

#include "renderer/renderer.h"

namespace farframe {

struct Frame;

// A renderer that can draw in two steps. Another can then draw the frames that suit it and hand the rest back, and
// nothing is planned or decoded twice.
class FrameRenderer : public Renderer {
 public:
  // The frame points into the shot and into this renderer.
  virtual Frame plan(const Shot& shot, Warnings& warnings) = 0;
  virtual Image draw_frame(const Shot& shot, const Frame& frame, Warnings& warnings) = 0;
};

}  // namespace farframe
