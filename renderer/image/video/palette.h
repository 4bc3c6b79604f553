#pragma once

#include <span>

#include "renderer/image/image.h"

namespace farframe {

// Up to 255 colours that suit a set of pictures, and an index after them for what is transparent.
class Palette {
 public:
  static constexpr uint8_t transparent = 255;

  explicit Palette(std::span<const Image> pictures);

  const std::vector<Pixel>& colors() const { return colors_; }
  // An index for each pixel. It depends only on the pixel's colour and place, so what does not move does not flicker.
  Buffer<uint8_t> dither(const Image& picture) const;

 private:
  std::vector<Pixel> colors_;
};

}  // namespace farframe
