#pragma once

#include <map>

#include "renderer/scene/node.h"

namespace farframe {

// Keeps the texels of pixel art square, in formats that can't ask for a filter. Not thread safe.
class PixelArt {
 public:
  // `heading` is where the file names the program that wrote it.
  explicit PixelArt(std::string_view heading);

  // Gives a finished part the nearest filter, if that program draws with it or the colour texture is plainly pixel art.
  Part sharpen(Part part);

 private:
  bool looks_like_pixel_art(const Part& part);

  bool is_from_pixel_editor_;
  std::map<const EncodedImage*, bool> images_;
  std::map<MaterialPtr, MaterialPtr> sharpened_;
};

}  // namespace farframe
