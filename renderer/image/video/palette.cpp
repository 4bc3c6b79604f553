#include "renderer/image/video/palette.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/parallel.h"
#include "renderer/scene/vectors.h"

namespace farframe {
namespace {

bool shows(Pixel pixel) {
  return pixel.a >= 128;
}

uint32_t key_of(Pixel pixel) {
  return std::bit_cast<uint32_t>(Pixel{pixel.r, pixel.g, pixel.b, 255});
}

glm::vec3 color_of(Pixel pixel) {
  return {pixel.r, pixel.g, pixel.b};
}

struct Sample {
  glm::vec3 color;
  float weight;
};

// The distinct colours among about a million pixels, each with its share of them.
std::vector<Sample> sample(std::span<const Image> pictures) {
  constexpr size_t wanted = 1 << 20;
  const size_t stride = divide_up(pictures.size() * pictures[0].pixels.size(), wanted);
  std::vector<uint32_t> keys;
  size_t count = 0;
  for (const Image& picture : pictures) {
    // An even stride could fall on the same columns throughout.
    for (size_t start = 0; start < picture.pixels.size(); start += stride) {
      const size_t at = start + (++count * 0x9E3779B1 >> 12) % stride;
      if (at < picture.pixels.size() && shows(picture.pixels[at])) keys.push_back(key_of(picture.pixels[at]));
    }
  }
  std::ranges::sort(keys);
  std::vector<Sample> samples;
  for (auto first = keys.begin(); first != keys.end();) {
    const auto end = std::find_if(first, keys.end(), [&](uint32_t key) { return key != *first; });
    samples.push_back(
        {color_of(std::bit_cast<Pixel>(*first)), static_cast<float>(end - first) / static_cast<float>(keys.size())});
    first = end;
  }
  return samples;
}

struct Group {
  explicit Group(std::span<Sample> members) : samples(members) {
    glm::dvec3 sum(0), squares(0);
    double weight = 0;
    for (const Sample& one : samples) {
      const glm::dvec3 color = one.color;
      weight += one.weight;
      sum += color * double{one.weight};
      squares += color * color * double{one.weight};
    }
    mean = sum / weight;
    error = samples.size() > 1 ? max(squares - sum * mean, 0.0) : glm::dvec3(0);
  }

  std::span<Sample> samples;
  glm::dvec3 mean, error;  // The error is that of drawing them all in the mean.
};

// The group with the most error is cut at its mean, across the channel that has most of it, until there are enough.
std::vector<Group> split(std::span<Sample> samples, size_t count) {
  std::vector<Group> groups;
  if (!samples.empty()) groups.emplace_back(samples);
  while (!groups.empty() && groups.size() < count) {
    Group& worst =
        *std::ranges::max_element(groups, {}, [](const Group& one) { return dot(one.error, glm::dvec3(1)); });
    const glm::dvec3 error = worst.error;
    const int axis = error.g >= std::max(error.r, error.b) ? 1 : error.r >= error.b ? 0 : 2;
    const std::span<Sample> upper =
        std::ranges::partition(worst.samples, [&](const Sample& one) { return one.color[axis] < worst.mean[axis]; });
    if (upper.empty() || upper.size() == worst.samples.size()) break;
    worst = Group(worst.samples.first(worst.samples.size() - upper.size()));
    groups.emplace_back(upper);
  }
  return groups;
}

// Two of the palette's colours, and how many sixty-fourths of the second make the mixture that is nearest to a colour.
struct Mixture {
  uint32_t key = 0;
  uint8_t first, second, share;
};

class Mixer {
 public:
  explicit Mixer(std::span<const Pixel> colors) : colors_(colors) {
    for (size_t i = 0; i < reds_.size(); ++i) {
      const Pixel color = colors[std::min(i, colors.size() - 1)];
      std::tie(reds_[i], greens_[i], blues_[i]) = std::tuple(color.r, color.g, color.b);
    }
  }

  const Mixture& mixture_for(Pixel pixel) {
    const uint32_t key = key_of(pixel);
    Mixture& known = known_[key * 0x9E3779B1 >> 16];
    if (known.key == key) return known;
    const glm::vec3 color = color_of(pixel);
    const uint8_t first = nearest(color);
    // The second is sought well beyond the colour, as seen from the first.
    const glm::vec3 start = color_of(colors_[first]), gap = color - start;
    const uint8_t second = nearest(color + 3.0f * gap);
    const glm::vec3 way = color_of(colors_[second]) - start;
    const float share = second == first ? 0 : std::clamp(dot(gap, way) / dot(way, way), 0.0f, 1.0f);
    return known = {key, first, second, static_cast<uint8_t>(std::lround(64 * share))};
  }

 private:
  // The index rides below the distance, so that one minimum finds both, over many colours at a time.
  uint8_t nearest(const glm::ivec3& color) const {
    const glm::ivec3 near = clamp(color, -255, 510);
    int32_t least = INT32_MAX;
    for (int i = 0; i < std::ssize(reds_); ++i) {
      const int32_t r = reds_[i] - near.r, g = greens_[i] - near.g, b = blues_[i] - near.b;
      least = std::min(least, (r * r + g * g + b * b) << 8 | i);
    }
    return static_cast<uint8_t>(least);
  }

  std::span<const Pixel> colors_;
  std::array<int32_t, 256> reds_, greens_, blues_;
  std::vector<Mixture> known_{size_t{1} << 16};
};

// Bayer's matrix of 8 by 8: the bits of x ^ y and of y in turn, lowest first.
int threshold_at(int x, int y) {
  int threshold = 0;
  for (int bit = 0; bit < 3; ++bit) threshold = threshold << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
  return threshold;
}

}  // namespace

Palette::Palette(std::span<const Image> pictures) {
  // A background or a flat face gets its exact colour, and so no pattern.
  constexpr float share_of_a_flat_color = 0.02f;
  std::vector<Sample> samples = sample(pictures);
  const auto add = [&](const glm::dvec3& color) {
    const glm::u8vec3 rounded(color + 0.5);
    colors_.push_back({rounded.r, rounded.g, rounded.b, 255});
  };
  std::erase_if(samples, [&](const Sample& one) {
    if (one.weight > share_of_a_flat_color) add(one.color);
    return one.weight > share_of_a_flat_color;
  });
  for (const Group& group : split(samples, transparent - colors_.size())) add(group.mean);
  if (colors_.empty()) add(glm::dvec3(0));
}

Buffer<uint8_t> Palette::dither(const Image& picture) const {
  Mixer mixer(colors_);
  Buffer<uint8_t> indices(picture.pixels.size());
  uint8_t* index = indices.data();
  for (int y = 0; y < picture.height; ++y) {
    std::array<int, 8> thresholds{};
    for (int x = 0; x < 8; ++x) thresholds[x] = threshold_at(x, y);
    for (int x = 0; x < picture.width; ++x) {
      const Pixel pixel = picture.row(y)[x];
      const Mixture* mixture = shows(pixel) ? &mixer.mixture_for(pixel) : nullptr;
      *index++ = !mixture ? transparent : mixture->share > thresholds[x % 8] ? mixture->second : mixture->first;
    }
  }
  return indices;
}

}  // namespace farframe
