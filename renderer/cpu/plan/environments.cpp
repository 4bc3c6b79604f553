#include "renderer/cpu/plan/environments.h"

#include "base/error.h"
#include "renderer/image/prefilter.h"

namespace farframe {
namespace {

Panorama decode(const EncodedImage& image) {
  constexpr int widest = 4096;
  try {
    Panorama panorama = decode_panorama(image.bytes.view());
    if (panorama.width <= widest && panorama.height <= widest / 2) return panorama;
    return resize(panorama, std::min(panorama.width, widest), std::min(panorama.height, widest / 2));
  } catch (const Error& error) {
    const bool is_in_scene = image.name.starts_with('/');
    const ErrorCode code = error.code() == ErrorCode::limit_exceeded ? error.code()
                           : is_in_scene                             ? ErrorCode::invalid_scene
                                                                     : ErrorCode::invalid_option;
    const Error refusal(code, "the environment can't be used: {}", error.what());
    throw is_in_scene ? refusal.at(image.name) : refusal;
  }
}

}  // namespace

ReadyEnvironment load_environment(const EncodedImage& image) {
  const Panorama panorama = decode(image);
  PrefilteredPanorama filtered = prefilter(panorama);
  constexpr int width = PrefilteredPanorama::width, height = PrefilteredPanorama::height;
  ReadyEnvironment ready{gl::make_texture(GL_RGB32F, panorama.width, panorama.height),
                         gl::make_volume_texture(GL_RGB32F, width, height, PrefilteredPanorama::layer_count),
                         std::move(filtered.light_directions), filtered.mean_luminance};
  gl::glTextureSubImage2D(ready.sharp, 0, 0, 0, panorama.width, panorama.height, GL_RGB, GL_FLOAT,
                          panorama.texels.data());
  for (int layer = 0; layer < PrefilteredPanorama::layer_count; ++layer) {
    gl::glTextureSubImage3D(ready.blurred, 0, 0, 0, layer, width, height, 1, GL_RGB, GL_FLOAT,
                            filtered.layers[layer].texels.data());
  }
  gl::check_errors();
  return ready;
}

}  // namespace farframe
