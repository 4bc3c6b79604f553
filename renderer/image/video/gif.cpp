#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include <gif_lib.h>

#include "base/parallel.h"
#include "renderer/image/video/palette.h"
#include "renderer/image/video/video.h"

namespace farframe {
namespace {

void require(bool is_done) {
  if (!is_done) throw std::runtime_error("giflib failed to write a GIF");
}

// One file's worth of giflib's calls.
class GifFile {
 public:
  GifFile(int width, int height, const Palette& palette) : width_(width), height_(height) {
    require(file_ != nullptr);
    std::array<GifColorType, 256> colors{};
    std::ranges::transform(palette.colors(), colors.begin(), [](Pixel c) { return GifColorType{c.r, c.g, c.b}; });
    const ColorMapObject map{.ColorCount = colors.size(), .BitsPerPixel = 8, .Colors = colors.data()};
    EGifSetGifVersion(file_.get(), true);
    require(EGifPutScreenDesc(file_.get(), width, height, 8, Palette::transparent, &map));
    constexpr std::string_view looping = "NETSCAPE2.0", for_ever("\1\0\0", 3);
    require(EGifPutExtensionLeader(file_.get(), APPLICATION_EXT_FUNC_CODE));
    for (const std::string_view block : {looping, for_ever})
      require(EGifPutExtensionBlock(file_.get(), static_cast<int>(block.size()), block.data()));
    require(EGifPutExtensionTrailer(file_.get()));
  }

  // Writes the box round the indices that are not transparent, or the whole picture.
  void add(Buffer<uint8_t>& indices, int centiseconds, int disposal, bool is_whole) {
    int left = width_ - 1, top = height_ - 1, right = 0, bottom = 0;
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        if (!is_whole && *at(indices, x, y) == Palette::transparent) continue;
        std::tie(left, right) = std::pair(std::min(left, x), std::max(right, x));
        std::tie(top, bottom) = std::pair(std::min(top, y), y);
      }
    }
    std::tie(left, top) = std::pair(std::min(left, right), std::min(top, bottom));
    const GraphicsControlBlock control{disposal, false, centiseconds, Palette::transparent};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    require(EGifPutExtension(file_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
    require(EGifPutImageDesc(file_.get(), left, top, right + 1 - left, bottom + 1 - top, false, nullptr));
    for (int y = top; y <= bottom; ++y) require(EGifPutLine(file_.get(), at(indices, left, y), right + 1 - left));
  }

  std::string finish() {
    file_.reset();
    return std::move(bytes_);
  }

 private:
  static int append(GifFileType* file, const GifByteType* bytes, int count) {
    static_cast<std::string*>(file->UserData)->append(reinterpret_cast<const char*>(bytes), count);
    return count;
  }
  static void close(GifFileType* file) { EGifCloseFile(file, nullptr); }

  uint8_t* at(Buffer<uint8_t>& indices, int x, int y) const { return &indices[static_cast<size_t>(y) * width_ + x]; }

  int width_, height_;
  std::string bytes_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> file_{EGifOpen(&bytes_, append, nullptr), close};
};

class GifWriter : public VideoWriter {
 public:
  explicit GifWriter(double seconds_a_frame) : seconds_a_frame_(seconds_a_frame) {}

  void add(Image frame) override { frames_.push_back(std::move(frame)); }

  std::string finish() override {
    const Palette palette(frames_);
    GifFile file(frames_[0].width, frames_[0].height, palette);
    std::vector<Buffer<uint8_t>> indexed(frames_.size());
    parallel_for(frames_.size(), [&](size_t i) { indexed[i] = palette.dither(std::exchange(frames_[i], {})); });
    // Where nothing is ever transparent, a frame need hold only what has changed. Otherwise each is cleared away.
    const bool is_opaque = std::ranges::none_of(
        indexed, [](const auto& frame) { return std::ranges::find(frame, Palette::transparent) != frame.end(); });
    for (size_t i = indexed.size() - 1; is_opaque && i > 0; --i) {
      std::ranges::transform(indexed[i], indexed[i - 1], indexed[i].begin(),
                             [](uint8_t now, uint8_t before) { return now == before ? Palette::transparent : now; });
    }
    const auto time_of = [&](size_t frame) { return std::lround(100 * seconds_a_frame_ * static_cast<double>(frame)); };
    for (size_t i = 0; i < indexed.size(); ++i)
      file.add(indexed[i], static_cast<int>(time_of(i + 1) - time_of(i)),
               is_opaque ? DISPOSE_DO_NOT : DISPOSE_BACKGROUND, i == 0);
    return file.finish();
  }

 private:
  double seconds_a_frame_;
  std::vector<Image> frames_;
};

}  // namespace

std::unique_ptr<VideoWriter> make_gif_writer(double seconds_a_frame) {
  return std::make_unique<GifWriter>(seconds_a_frame);
}

}  // namespace farframe
