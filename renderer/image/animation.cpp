#include "renderer/image/animation.h"

#include <memory>
#include <stdexcept>

#include <fmt/core.h>
#include <webp/mux.h>

namespace farframe {
namespace {

void require(WebPMuxError status) {
  if (status != WEBP_MUX_OK)
    throw std::runtime_error(fmt::format("libwebpmux gave error {}", static_cast<int>(status)));
}

}  // namespace

std::string join_webp_frames(std::span<const std::string> frames, int milliseconds_each) {
  const std::unique_ptr<WebPMux, void (*)(WebPMux*)> mux(WebPMuxNew(), WebPMuxDelete);
  for (const std::string& frame : frames) {
    // Without blending, a frame's transparent pixels replace those of the last.
    const WebPMuxFrameInfo info{.bitstream = {reinterpret_cast<const uint8_t*>(frame.data()), frame.size()},
                                .duration = milliseconds_each,
                                .id = WEBP_CHUNK_ANMF,
                                .dispose_method = WEBP_MUX_DISPOSE_NONE,
                                .blend_method = WEBP_MUX_NO_BLEND};
    require(WebPMuxPushFrame(mux.get(), &info, 0));
  }
  const WebPMuxAnimParams for_ever{.bgcolor = 0, .loop_count = 0};
  require(WebPMuxSetAnimationParams(mux.get(), &for_ever));
  WebPData joined{};
  const std::unique_ptr<WebPData, void (*)(WebPData*)> owner(&joined, WebPDataClear);
  require(WebPMuxAssemble(mux.get(), &joined));
  return {reinterpret_cast<const char*>(joined.bytes), joined.size};
}

}  // namespace farframe
