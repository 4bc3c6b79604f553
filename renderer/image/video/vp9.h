#pragma once

#include <memory>
#include <string>

#include "renderer/image/image.h"

namespace farframe {

// Codes pictures of one size as VP9, each as soon as it is given: profile 0, BT.601's matrix, limited range.
class Vp9Encoder {
 public:
  // A video's alpha is a second video, with alpha for its luma.
  enum class Channels { color, alpha };

  // The bytes may depend on the number of threads.
  Vp9Encoder(int width, int height, int threads, Channels channels = Channels::color);
  ~Vp9Encoder();

  bool has_size_of(const Image& image) const;
  // `quality` runs from 1 to 100. The first frame is a key frame in any case.
  std::string encode(const Image& image, int quality, bool is_key);

 private:
  struct Codec;

  std::unique_ptr<Codec> codec_;
  Channels channels_;
  int64_t frames_ = 0;
};

}  // namespace farframe
