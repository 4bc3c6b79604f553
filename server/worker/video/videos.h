#pragma once

#include "server/worker/pictures.h"

// Pictures that move: turntables and animations.
namespace farframe {

// An animated WebP. The camera circles the middle of the scene, as far off as its widest side needs, so that nothing
// pulses.
std::string make_turntable(Renderer& renderer, Scene scene, int frames, Warnings& warnings);

// A scene that changes with time.
struct Motion {
  double seconds;
  std::function<Scene(double second)> scene_at;
};

// A WebM or a GIF, as the settings say. With `turntable_frames` the camera goes round once. With a motion, that sets
// the length and the number of frames, and an automatic camera keeps all of it in the picture. Throws `limit_exceeded`.
std::string make_video(Renderer& renderer, const Scene& scene, int turntable_frames,
                       const std::optional<Motion>& motion, Warnings& warnings);

}  // namespace farframe
