#include "renderer/image/mipmap.h"

#include <algorithm>

#include "renderer/image/srgb.h"
#include "renderer/scene/parallel.h"

namespace farframe {
namespace {

// Alternate channels get sixteen bits each, so two are summed at once. `Packed` is a pixel, or a vector of them.
template <class Packed>
Packed average_plain(Packed a, Packed b, Packed c, Packed d) {
  const auto mean = [&](int shift) {
    const auto part = [&](Packed pixel) { return pixel >> shift & 0x00ff00ff; };
    return ((part(a) + part(b) + part(c) + part(d) + 0x00020002) >> 2 & 0x00ff00ff) << shift;
  };
  return mean(0) | mean(8);
}

Pixel average_srgb(const SrgbTables& tables, const Pixel& a, const Pixel& b, const Pixel& c, const Pixel& d) {
  const auto mean = [&](uint8_t Pixel::*channel) {
    const auto& linear = tables.to_linear;
    return tables.encode((linear[a.*channel] + linear[b.*channel] + linear[c.*channel] + linear[d.*channel]) / 4);
  };
  return {mean(&Pixel::r), mean(&Pixel::g), mean(&Pixel::b), static_cast<uint8_t>((a.a + b.a + c.a + d.a + 2) / 4)};
}

// `right` is the distance to a pixel's neighbour: 1, or 0 in an image one pixel wide.
void halve_run(const Pixel* top, const Pixel* bottom, int right, int count, bool is_srgb, Pixel* out) {
  using Four = uint32_t __attribute__((vector_size(16)));
  const SrgbTables& tables = srgb_tables();
  for (; !is_srgb && count >= 4; count -= 4, top += 8, bottom += 8, out += 4) {
    const Four a = load<Four>(top), b = load<Four>(top + 4), c = load<Four>(bottom), d = load<Four>(bottom + 4);
    const Four means =
        average_plain(__builtin_shufflevector(a, b, 0, 2, 4, 6), __builtin_shufflevector(a, b, 1, 3, 5, 7),
                      __builtin_shufflevector(c, d, 0, 2, 4, 6), __builtin_shufflevector(c, d, 1, 3, 5, 7));
    std::memcpy(out, &means, sizeof means);
  }
  for (; count > 0; --count, top += 2, bottom += 2, ++out) {
    const uint32_t plain = average_plain(load<uint32_t>(top), load<uint32_t>(top + right), load<uint32_t>(bottom),
                                         load<uint32_t>(bottom + right));
    *out = is_srgb ? average_srgb(tables, top[0], top[right], bottom[0], bottom[right]) : load<Pixel>(&plain);
  }
}

}  // namespace

Image halve(const Image& image, bool is_srgb) {
  Image half(std::max(1, image.width / 2), std::max(1, image.height / 2));
  const int right = image.width > 1, down = image.height > 1;
  // An odd size skips its middle pixel, so that the picture does not drift to one side.
  const int middle = half.width / 2, second = 2 * middle + (right & image.width);
  parallel_runs(half.height, 64, [&](size_t begin, size_t end) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      const int source_y = 2 * y + (y >= half.height / 2 ? down & image.height : 0);
      const Pixel *top = image.row(source_y), *bottom = image.row(source_y + down);
      halve_run(top, bottom, right, middle, is_srgb, half.row(y));
      halve_run(top + second, bottom + second, right, half.width - middle, is_srgb, half.row(y) + middle);
    }
  });
  return half;
}

}  // namespace farframe
