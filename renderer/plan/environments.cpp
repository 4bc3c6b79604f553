#include "renderer/plan/environments.h"

#include "base/error.h"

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
  ReadyEnvironment ready{decode(image)};
  ready.blurred = prefilter(ready.sharp);
  return ready;
}

}  // namespace farframe
