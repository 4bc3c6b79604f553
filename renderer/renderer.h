#pragma once

#include "renderer/image/surface_maps.h"
#include "renderer/scene/shot.h"

namespace farframe {

// Turns a shot into pixels. A result depends on the shot and the device alone, never on what was drawn before.
// One thread uses it, and may draw another picture from a cancellation point (base/cancellation.h).
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual Image draw(const Shot& shot, Warnings& warnings) = 0;
  virtual SurfaceMaps measure(const Shot& shot, bool with_normals, Warnings& warnings) = 0;
  // What draw gives, and what measure gives without normals. A renderer may get both from one search.
  virtual std::pair<Image, SurfaceMaps> draw_and_measure(const Shot& shot, Warnings& warnings) {
    return {draw(shot, warnings), measure(shot, false, warnings)};
  }
  // Frees whatever was kept for meshes and images that no longer exist.
  virtual void drop_unused() = 0;
};

}  // namespace farframe
