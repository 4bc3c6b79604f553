#include "renderer/image/reduce.h"

#include "base/parallel.h"
#include "renderer/image/srgb.h"

namespace farframe {
namespace {

Pixel mean_of_square(const Image& image, int left, int top, int side, const SrgbTables& srgb) {
  uint32_t red = 0, green = 0, blue = 0, alpha = 0;
  for (int y = top; y < top + side; ++y) {
    for (int x = left; x < left + side; ++x) {
      const Pixel pixel = image.row(y)[x];
      red += srgb.to_linear[pixel.r] * pixel.a;
      green += srgb.to_linear[pixel.g] * pixel.a;
      blue += srgb.to_linear[pixel.b] * pixel.a;
      alpha += pixel.a;
    }
  }
  const auto count = static_cast<uint32_t>(side * side), mean_alpha = (alpha + count / 2) / count;
  if (mean_alpha == 0) return {};
  return {srgb.encode(red / alpha), srgb.encode(green / alpha), srgb.encode(blue / alpha),
          static_cast<uint8_t>(mean_alpha)};
}

}  // namespace

Image reduce(const Image& image, int factor) {
  constexpr size_t rows_in_a_run = 16;
  const SrgbTables& srgb = srgb_tables();
  Image reduced(image.width / factor, image.height / factor);
  parallel_runs(reduced.height, rows_in_a_run, [&](size_t begin, size_t end) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      for (int x = 0; x < reduced.width; ++x)
        reduced.row(y)[x] = mean_of_square(image, x * factor, y * factor, factor, srgb);
    }
  });
  return reduced;
}

}  // namespace farframe
