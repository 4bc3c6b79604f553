#pragma once

#include "renderer/image/image.h"

// What an image holds, judged by its pixels, for files that don't say or say it wrongly.
namespace farframe {

enum class Relief { unknown, heights, normals };

// Heights are grey, and normals in tangent space are unit vectors around (0, 0, 1). It reads a few thousand pixels.
Relief relief_in(const Image& image);

enum class AlphaContent {
  unknown,
  cut_out,  // Nothing but black or white is painted where it is clear.
  data,     // It would leave next to nothing of a painted surface whole, so it holds gloss, height or the like.
};

// It reads a few thousand pixels.
AlphaContent alpha_content_of(const Image& image);

// Whether a small image has few colours and hard edges, as against a reduced photograph or a gradient.
bool is_pixel_art(const Image& image);

}  // namespace farframe
