#pragma once

#include <span>
#include <string>

#include "renderer/image/image.h"

namespace farframe {

// The same pixels always give the same bytes.
std::string encode_png(const Image& image);

std::string encode_gray16_png(std::span<const uint16_t> values, int width, int height);

// Ignores alpha. Quality runs from 1 to 100.
std::string encode_jpeg(const Image& image, int quality);

std::string encode_webp(const Image& image, int quality);

// What comes before an array's bytes in NumPy's .npy format. `type` is as in "<f4".
std::string npy_header(std::string_view type, std::initializer_list<int> shape);

}  // namespace farframe
