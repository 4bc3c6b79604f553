#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace farframe {

struct Pixel {
  uint8_t r, g, b, a;

  bool operator==(const Pixel&) const = default;
};

// Rows run from the top. Alpha is straight.
struct Image {
  Image() = default;
  // The pixels start unset.
  Image(int columns, int rows) : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows) {}

  Pixel* row(int y) { return pixels.data() + static_cast<size_t>(y) * width; }
  const Pixel* row(int y) const { return pixels.data() + static_cast<size_t>(y) * width; }
  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(pixels.data()); }
  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(pixels.data()); }

  int width = 0;
  int height = 0;
  Buffer<Pixel> pixels;
};

}  // namespace farframe
