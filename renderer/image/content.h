#pragma once

#include "renderer/image/image.h"

// What an image holds, judged by its pixels, for files that don't say or say it wrongly.
namespace farframe {

// A few thousand pixels from all over an image, picked as its rows go by.
class PixelSample {
 public:
  PixelSample(int width, int height) : width_(width), size_(static_cast<size_t>(width) * height) {}

  // Takes the image's rows, from the top.
  void add(const Pixel* row);
  const std::vector<Pixel>& pixels() const { return pixels_; }

 private:
  size_t width_, size_, passed_ = 0;
  std::vector<Pixel> pixels_;
};

enum class Relief { unknown, heights, normals };

// Heights are grey, and normals in tangent space are unit vectors around (0, 0, 1).
Relief relief_in(const PixelSample& sample);

enum class AlphaContent {
  unknown,
  cut_out,  // Nothing but black or white is painted where it is clear.
  data,     // It would leave next to nothing of a painted surface whole, so it holds gloss, height or the like.
};

AlphaContent alpha_content_of(const PixelSample& sample);

// Whether a small image has few colours and hard edges, as against a reduced photograph or a gradient.
bool is_pixel_art(const Image& image);

}  // namespace farframe
