#include "server/worker/video/videos.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "protocol/options.h"
#include "renderer/image/animation.h"
#include "renderer/image/compositing.h"
#include "renderer/image/video/video.h"
#include "renderer/scene/framing.h"

namespace farframe {
namespace {

constexpr int milliseconds_a_turn = 3600;

Camera turned(Camera camera, int frame, int frames) {
  camera.azimuth = *camera.azimuth - 360.0 * frame / frames;
  return camera;
}

Camera turntable_camera(Settings settings, std::span<const Instance> instances, int frames) {
  const Camera asked = settings.camera, fitted = fit_camera(settings, instances);
  const Camera first{.projection = asked.projection,
                     .fov = asked.fov,
                     .zoom = asked.zoom,
                     .azimuth = fitted.azimuth,
                     .elevation = fitted.elevation,
                     .target = instances.empty() ? glm::dvec3(0) : bounds_of(instances, Strays::left_out).center(),
                     .fit = asked.fit,
                     .margins = asked.margins};
  Camera farthest = first;
  for (int frame = 0; frame < frames; ++frame) {
    settings.camera = turned(first, frame, frames);
    const Camera needed = fit_camera(settings, instances);
    farthest.distance = std::max(farthest.distance, needed.distance);
    farthest.extent = std::max(farthest.extent, needed.extent);
  }
  return farthest;
}

// The camera for all of a video, but for its turning. The margin takes up what moves between the poses that it is
// fitted to.
Camera steady_camera(const Scene& scene, int turntable_frames, const std::optional<Motion>& motion, int frames) {
  const int pose_count = motion ? std::min(frames, 32) : 0;
  std::deque<Scene> poses;
  std::vector<Instance> instances = flatten(scene.root);
  for (int pose = 1; pose <= pose_count; ++pose) {
    const std::vector<Instance> more =
        flatten(poses.emplace_back(motion->scene_at(motion->seconds * pose / pose_count)).root);
    instances.insert(instances.end(), more.begin(), more.end());
  }
  return turntable_frames > 0 ? turntable_camera(scene.settings, instances, turntable_frames)
                              : fit_camera(scene.settings, instances);
}

// Many players drop a WebM's alpha, and a GIF has none for a soft shadow. So those are white unless asked otherwise.
Color background_for_video(const Settings& settings) {
  const bool needs_white = settings.output.format == ImageFormat::webm || settings.ground;
  return needs_white && !is_given(settings, "background") ? Color(1) : settings.background;
}

int count_frames(const Output& output, int turntable_frames, const std::optional<Motion>& motion) {
  constexpr double longest = 120;
  constexpr size_t most_gif_pixels = size_t{1} << 27;
  if (motion && motion->seconds > longest) {
    throw Error(ErrorCode::limit_exceeded, "the animation lasts {:.4g} seconds; the limit for a video is {}",
                motion->seconds, longest);
  }
  // A GIF's times are whole hundredths of a second.
  const bool is_gif = output.format == ImageFormat::gif;
  const int frames =
      motion ? std::max(1, static_cast<int>(std::lround(motion->seconds * (is_gif ? 25 : 30)))) : turntable_frames;
  if (is_gif && static_cast<size_t>(output.width) * output.height * frames > most_gif_pixels) {
    throw Error(ErrorCode::limit_exceeded,
                "a GIF's frames may have {} pixels in all, and this one has {} of {} by {}; make it smaller, or a WebM",
                most_gif_pixels, frames, output.width, output.height);
  }
  return frames;
}

}  // namespace

std::string make_turntable(Renderer& renderer, Scene scene, int frames, Warnings& warnings) {
  const Camera camera = turntable_camera(scene.settings, flatten(scene.root), frames);
  std::vector<std::string> stills;
  for (int frame = 0; frame < frames; ++frame) {
    scene.settings.camera = turned(camera, frame, frames);
    Timings ignored;
    stills.push_back(make_picture(renderer, scene, warnings, ignored));
  }
  return join_webp_frames(stills, milliseconds_a_turn / frames);
}

std::string make_video(Renderer& renderer, const Scene& scene, int turntable_frames,
                       const std::optional<Motion>& motion, Warnings& warnings) {
  constexpr double shortest_frame = 0.02;  // Browsers slow a GIF down if its frames are shorter.
  const Output& output = scene.settings.output;
  const int frames = count_frames(output, turntable_frames, motion);
  const double seconds_a_frame =
      std::max(shortest_frame, (motion ? motion->seconds : milliseconds_a_turn / 1e3) / frames);
  const Camera camera = steady_camera(scene, turntable_frames, motion, frames);
  const Color background = background_for_video(scene.settings);
  const std::unique_ptr<VideoWriter> writer = output.format == ImageFormat::gif
                                                  ? make_gif_writer(seconds_a_frame)
                                                  : make_webm_writer(seconds_a_frame, output.quality, background.a < 1);
  Scene shown = scene;
  for (int frame = 0; frame < frames; ++frame) {
    if (motion) {
      shown = motion->scene_at(seconds_a_frame * frame);
      shown.sections = scene.sections;
      renderer.drop_unused();
    }
    // A model's own camera may move with it.
    if (turntable_frames > 0 || !scene.settings.model_camera)
      shown.settings.camera = turntable_frames > 0 ? turned(camera, frame, frames) : camera;
    shown.settings.background = background;
    writer->add(draw_image(renderer, Shot(shown), warnings));
  }
  return writer->finish();
}

}  // namespace farframe
