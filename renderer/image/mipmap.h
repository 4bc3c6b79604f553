#pragma once

#include <array>
#include <span>

#include "renderer/image/image.h"

namespace farframe {

// An image and its halves down to one texel, end to end. Each level is half the size of the one before, rounded down.
// Copies share their texels.
struct Mipmaps {
  int width = 0, height = 0;  // Of the first level.
  int level_count = 0;
  std::array<int, 16> starts{};
  std::span<const Pixel> texels;
  std::shared_ptr<const Buffer<Pixel>> storage;  // It may hold finer levels before `texels`.

  Mipmaps without_finest(int count) const;
};

// Makes every level in one pass over an image's rows, and never holds more than a row of the levels that it skips.
// A level has the same texels however many are skipped. An sRGB image is averaged in linear light.
class MipmapBuilder {
 public:
  // `skipped` leaves at least the last level.
  MipmapBuilder(int width, int height, int skipped, bool is_srgb);

  // Takes the image's rows, from the top.
  void add(const Pixel* row);
  // Once all have been added.
  const Mipmaps& mipmaps() const { return mipmaps_; }

 private:
  struct Level {
    int width, height;
    int next_y = 0;
    Pixel* rows = nullptr;
    Buffer<Pixel> pair;  // The two latest rows of a level that is skipped.

    Pixel* row(int y) const { return rows + static_cast<size_t>(pair.empty() ? y : y % 2) * width; }
  };

  bool is_srgb_;
  std::vector<Level> levels_;
  Mipmaps mipmaps_;
};

}  // namespace farframe
