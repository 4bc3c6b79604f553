#include "renderer/image/mipmap.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "renderer/image/srgb.h"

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

using Four = uint32_t __attribute__((vector_size(16)));

// Colours this close have the same mean in sRGB as in linear light, to within half a step.
bool are_close(Four a, Four b, Four c, Four d) {
  using Channels = uint8_t __attribute__((vector_size(16)));
  const auto lower = [](Channels x, Channels y) { return x < y ? x : y; };
  const auto higher = [](Channels x, Channels y) { return x > y ? x : y; };
  const Channels low = lower(lower(Channels(a), Channels(b)), lower(Channels(c), Channels(d))),
                 high = higher(higher(Channels(a), Channels(b)), higher(Channels(c), Channels(d)));
  const auto is_far = std::bit_cast<std::array<uint64_t, 2>>(high - low > 7 + (low >> 4));
  return (is_far[0] | is_far[1]) == 0;
}

// `right` is the distance to a pixel's neighbour: 1, or 0 in an image one pixel wide.
void halve_run(const Pixel* top, const Pixel* bottom, int right, int count, bool is_srgb, Pixel* out) {
  const SrgbTables& tables = srgb_tables();
  const auto halve_one = [&](int x) {
    const Pixel *upper = top + 2 * x, *lower = bottom + 2 * x;
    if (is_srgb) return average_srgb(tables, upper[0], upper[right], lower[0], lower[right]);
    return std::bit_cast<Pixel>(average_plain(load<uint32_t>(upper), load<uint32_t>(upper + right),
                                              load<uint32_t>(lower), load<uint32_t>(lower + right)));
  };
  const auto evens = [](const Pixel* at) {
    return __builtin_shufflevector(load<Four>(at), load<Four>(at + 4), 0, 2, 4, 6);
  };
  const auto odds = [](const Pixel* at) {
    return __builtin_shufflevector(load<Four>(at), load<Four>(at + 4), 1, 3, 5, 7);
  };
  int x = 0;
  for (; x + 4 <= count; x += 4) {
    const Four a = evens(top + 2 * x), b = odds(top + 2 * x), c = evens(bottom + 2 * x), d = odds(bottom + 2 * x);
    if (is_srgb && !are_close(a, b, c, d)) {
      for (int i = x; i < x + 4; ++i) out[i] = halve_one(i);
      continue;
    }
    const Four means = average_plain(a, b, c, d);
    std::memcpy(out + x, &means, sizeof means);
  }
  for (; x < count; ++x) out[x] = halve_one(x);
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

Mipmaps make_mipmaps(Image image, bool is_srgb) {
  Mipmaps maps{image.width, image.height};
  maps.texels.reserve(image.pixels.size() / 3 * 4 + image.width + image.height);
  for (;; image = halve(image, is_srgb)) {
    maps.starts.at(maps.level_count++) = static_cast<int>(maps.texels.size());
    maps.texels.insert(maps.texels.end(), image.pixels.begin(), image.pixels.end());
    if (image.pixels.size() == 1) return maps;
  }
}

}  // namespace farframe
