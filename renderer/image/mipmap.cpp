#include "renderer/image/mipmap.h"

#include <algorithm>

#include "renderer/image/srgb.h"
#include "renderer/scene/parallel.h"

namespace farframe {
namespace {

Pixel average_plain(Pixel a, Pixel b, Pixel c, Pixel d) {
  // Alternate channels get sixteen bits each, so two are summed at once.
  const auto mean = [&](int shift) {
    const auto part = [&](Pixel pixel) { return load<uint32_t>(&pixel) >> shift & 0x00ff00ff; };
    return ((part(a) + part(b) + part(c) + part(d) + 0x00020002) >> 2 & 0x00ff00ff) << shift;
  };
  const uint32_t packed = mean(0) | mean(8);
  return load<Pixel>(&packed);
}

Pixel average_srgb(const SrgbTables& tables, Pixel a, Pixel b, Pixel c, Pixel d) {
  const auto mean = [&](uint8_t Pixel::*channel) {
    const auto& linear = tables.to_linear;
    return tables.encode((linear[a.*channel] + linear[b.*channel] + linear[c.*channel] + linear[d.*channel]) / 4);
  };
  return {mean(&Pixel::r), mean(&Pixel::g), mean(&Pixel::b), static_cast<uint8_t>((a.a + b.a + c.a + d.a + 2) / 4)};
}

// The first of the two source pixels nearest the middle of a target pixel, which keeps an odd size from drifting.
int first_source(int target, int targets, int sources) {
  return 2 * target + (sources > 2 * targets && 2 * target >= targets);
}

}  // namespace

Image halve(const Image& image, bool is_srgb) {
  Image half(std::max(1, image.width / 2), std::max(1, image.height / 2));
  const SrgbTables& tables = srgb_tables();
  const int right = image.width > 1, down = image.height > 1;
  parallel_runs(half.height, 64, [&](size_t begin, size_t end) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      const int source_y = first_source(y, half.height, image.height);
      const Pixel *top = image.row(source_y), *bottom = image.row(source_y + down);
      Pixel* out = half.row(y);
      for (int x = 0, width = half.width, source_width = image.width; x < width; ++x) {
        const int i = first_source(x, width, source_width);
        out[x] = is_srgb ? average_srgb(tables, top[i], top[i + right], bottom[i], bottom[i + right])
                         : average_plain(top[i], top[i + right], bottom[i], bottom[i + right]);
      }
    }
  });
  return half;
}

}  // namespace farframe
