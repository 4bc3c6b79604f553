#pragma once

#include "renderer/image/image.h"

namespace farframe::codecs {

// Undoes PNG's filters, a batch of rows at a time.
//
// A filter predicts each byte from the same byte of the pixels to the left, above and above left, and from no other. So
// bytes can be dropped or repeated before it is undone. Each pixel is first made four bytes, red, green, blue and
// alpha, by repeating grey and dropping the low half of a 16-bit sample, and then one routine serves every kind of PNG.
class Unfilterer {
 public:
  static constexpr int batch = 16;

  // A row is its filter's number, then `width` pixels of 1 to 4 `channels`, with samples of one or two bytes. Indices,
  // and samples that are packed into bytes, count as one channel.
  Unfilterer(int width, int channels, int sample_size);

  // The bytes after the last row that `take` may read.
  static constexpr size_t overrun = 32;
  size_t row_size() const { return 1 + size_t{1} * width_ * channels_ * sample_size_; }

  // Takes the next rows: a whole batch, unless they are the last. Returns false if one names no filter.
  bool take(const uint8_t* rows, int count);

  // One of the rows last taken, which must not be changed. Alpha is 255 where the file has none.
  const Pixel* row(int index) const { return &pixels_[start_of(index)]; }

 private:
  // Each row has margins to run into. Before the first comes the last of the batch before.
  static constexpr int margin = batch + 8;
  size_t stride() const { return width_ + 2 * margin; }
  size_t start_of(int index) const { return (index + 1) * stride() + margin; }

  int width_, channels_, sample_size_;
  Buffer<Pixel> pixels_;
};

}  // namespace farframe::codecs
