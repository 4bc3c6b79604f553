#include "renderer/image/video/vp9.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include <fmt/core.h>
#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

#include "base/parallel.h"

namespace farframe {
namespace {

// BT.601's weights for the limited range, in 256ths. With BT.709's, browsers show strong blues a twentieth too dark.
// Sums fit 16 bits, so the compiler takes many pixels at a time.
void luma_row(const Pixel* __restrict pixels, int width, uint8_t* __restrict luma) {
  for (int x = 0; x < width; ++x)
    luma[x] = static_cast<uint16_t>(66 * pixels[x].r + 129 * pixels[x].g + 25 * pixels[x].b + 0x1060) >> 8;
}

void chroma_row(const Pixel* __restrict top, const Pixel* __restrict bottom, int width, uint8_t* __restrict blue,
                uint8_t* __restrict red) {
  const auto set = [&](int at, int left, int right) {
    const auto mean = [&](uint8_t Pixel::*channel) {
      return static_cast<uint16_t>(top[left].*channel + top[right].*channel + bottom[left].*channel +
                                   bottom[right].*channel + 2) >>
             2;
    };
    const int r = mean(&Pixel::r), g = mean(&Pixel::g), b = mean(&Pixel::b);
    blue[at] = static_cast<uint16_t>(112 * b - 38 * r - 74 * g + 0x8080) >> 8;
    red[at] = static_cast<uint16_t>(112 * r - 94 * g - 18 * b + 0x8080) >> 8;
  };
  for (int x = 0; x < width / 2; ++x) set(x, 2 * x, 2 * x + 1);
  if (width % 2 == 1) set(width / 2, width - 1, width - 1);
}

void fill_planes(const Image& image, Vp9Encoder::Channels channels, vpx_image_t& planes) {
  constexpr size_t rows_a_task = 128;
  const auto row = [&](int plane, int y) { return planes.planes[plane] + ptrdiff_t{y} * planes.stride[plane]; };
  parallel_runs(image.height, rows_a_task, [&](size_t begin, size_t end) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      uint8_t *luma = row(VPX_PLANE_Y, y), *blue = row(VPX_PLANE_U, y / 2), *red = row(VPX_PLANE_V, y / 2);
      if (channels == Vp9Encoder::Channels::color) {
        luma_row(image.row(y), image.width, luma);
        if (y % 2 == 0) chroma_row(image.row(y), image.row(std::min(y + 1, image.height - 1)), image.width, blue, red);
      } else {
        std::transform(image.row(y), image.row(y + 1), luma, [](Pixel pixel) { return pixel.a; });
        for (uint8_t* chroma : {blue, red}) std::fill_n(chroma, (image.width + 1) / 2, 128);
      }
    }
  });
}

}  // namespace

struct Vp9Encoder::Codec {
  Codec() = default;
  Codec(const Codec&) = delete;
  ~Codec() {
    vpx_codec_destroy(&context);
    vpx_img_free(&planes);
  }

  static void require(vpx_codec_err_t status) {
    if (status == VPX_CODEC_MEM_ERROR) throw std::bad_alloc();
    if (status != VPX_CODEC_OK) throw std::runtime_error(fmt::format("libvpx: {}", vpx_codec_err_to_string(status)));
  }

  vpx_codec_enc_cfg_t config{};
  vpx_codec_ctx_t context{};
  vpx_image_t planes{};
};

Vp9Encoder::Vp9Encoder(int width, int height, int threads, Channels channels)
    : codec_(std::make_unique<Codec>()), channels_(channels) {
  constexpr int speed = 8;
  auto& [config, context, planes] = *codec_;
  Codec::require(vpx_codec_enc_config_default(vpx_codec_vp9_cx(), &config, 0));
  config.g_w = width;
  config.g_h = height;
  config.g_threads = threads;
  config.g_timebase = {1, 30};
  config.g_lag_in_frames = 0;
  config.kf_mode = VPX_KF_DISABLED;
  // Each frame is told its quantizer, so the rate is never used. But the fastest searches come with this mode.
  config.rc_end_usage = VPX_CBR;
  config.rc_target_bitrate = 100'000;
  config.rc_dropframe_thresh = 0;
  Codec::require(vpx_codec_enc_init(&context, vpx_codec_vp9_cx(), &config, 0));
  Codec::require(vpx_codec_control(&context, VP8E_SET_CPUUSED, speed));
  Codec::require(vpx_codec_control(&context, VP9E_SET_AQ_MODE, 0));
  Codec::require(vpx_codec_control(&context, VP9E_SET_TILE_COLUMNS, std::bit_width(threads - 1U)));
  Codec::require(vpx_codec_control(&context, VP9E_SET_ROW_MT, threads > 1 ? 1 : 0));
  Codec::require(vpx_codec_control(&context, VP9E_SET_COLOR_SPACE, VPX_CS_BT_601));
  Codec::require(vpx_codec_control(&context, VP9E_SET_COLOR_RANGE,
                                   channels == Channels::alpha ? VPX_CR_FULL_RANGE : VPX_CR_STUDIO_RANGE));
  if (!vpx_img_alloc(&planes, VPX_IMG_FMT_I420, width, height, 32)) throw std::bad_alloc();
}

Vp9Encoder::~Vp9Encoder() = default;

bool Vp9Encoder::has_size_of(const Image& image) const {
  return std::cmp_equal(image.width, codec_->config.g_w) && std::cmp_equal(image.height, codec_->config.g_h);
}

std::string Vp9Encoder::encode(const Image& image, int quality, bool is_key) {
  if (!has_size_of(image)) throw std::logic_error("a video's frames must have one size");
  auto& [config, context, planes] = *codec_;
  fill_planes(image, channels_, planes);
  const unsigned quantizer = std::clamp(4 + (100 - quality) * 3 / 4, 0, 63);
  if (config.rc_min_quantizer != quantizer || config.rc_max_quantizer != quantizer) {
    config.rc_min_quantizer = config.rc_max_quantizer = quantizer;
    Codec::require(vpx_codec_enc_config_set(&context, &config));
  }
  Codec::require(vpx_codec_encode(&context, &planes, frames_++, 1, is_key ? VPX_EFLAG_FORCE_KF : 0, VPX_DL_REALTIME));
  std::string frame;
  vpx_codec_iter_t place = nullptr;
  while (const vpx_codec_cx_pkt_t* packet = vpx_codec_get_cx_data(&context, &place)) {
    if (packet->kind == VPX_CODEC_CX_FRAME_PKT)
      frame.append(static_cast<const char*>(packet->data.frame.buf), packet->data.frame.sz);
  }
  if (frame.empty()) throw std::runtime_error("libvpx dropped a frame");
  return frame;
}

}  // namespace farframe
