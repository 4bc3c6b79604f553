#pragma once

#include <string>

#include "renderer/image/image.h"

namespace farframe {

// The same pixels always give the same bytes.
std::string encode_png(const Image& image);

// Ignores alpha. Quality runs from 1 to 100.
std::string encode_jpeg(const Image& image, int quality);

std::string encode_webp(const Image& image, int quality);

}  // namespace farframe
