#include "renderer/image/panorama.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>

#include <stb/stb_image.h>

#include "renderer/image/decode.h"
#include "renderer/scene/color.h"
#include "renderer/scene/error.h"
#include "renderer/scene/limits.h"
#include "renderer/scene/parallel.h"

namespace farframe {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

// Past the end of its input stb reads zeros, which would pass for darkness or never finish a row. This source gives
// bytes that end decoding instead, and notes that they were needed.
struct GuardedInput {
  static int read(void* user, char* data, int size) {
    auto& self = *static_cast<GuardedInput*>(user);
    const size_t count = self.unread.copy(data, size);
    self.unread.remove_prefix(count);
    self.ran_out |= count == 0;
    if (count == 0) std::fill_n(data, size, '\n');
    return count == 0 ? size : static_cast<int>(count);
  }

  std::string_view unread;
  bool ran_out = false;
};

Panorama decode_radiance(std::string_view file) {
  const stbi_io_callbacks callbacks{GuardedInput::read, [](void*, int) {},
                                    [](void* user) { return int{static_cast<GuardedInput*>(user)->ran_out}; }};
  int width = 0, height = 0, channels = 0;
  GuardedInput header{file}, input{file};
  if (!stbi_info_from_callbacks(&callbacks, &header, &width, &height, &channels) || width <= 0 || height <= 0) {
    throw Error(ErrorCode::unknown_format, "its header is not that of a Radiance RGBE file with rows from the top");
  }
  if (std::max(width, height) > limits::texture_side) {
    throw Error(ErrorCode::limit_exceeded, "it is {} x {} pixels; the limit is {} on each side", width, height,
                limits::texture_side);
  }
  // A run of 127 pixels takes at least 8 bytes.
  const bool could_fit = static_cast<size_t>(width) * height / 16 <= file.size();
  const std::unique_ptr<float, decltype(&stbi_image_free)> values(
      could_fit ? stbi_loadf_from_callbacks(&callbacks, &input, &width, &height, &channels, 3) : nullptr,
      stbi_image_free);
  if (!values || input.ran_out) throw Error(ErrorCode::unknown_format, "it is damaged or cut short");
  Panorama panorama(width, height);
  constexpr float brightest = 1e9f;
  for (size_t i = 0; i < panorama.texels.size(); ++i)
    panorama.texels[i] = min(load<glm::vec3>(values.get() + 3 * i), brightest);
  return panorama;
}

// The mean of `value_at` over the stretch of a line of `sources` that one of `targets` covers.
template <class ValueAt>
auto mean_over(int target, int targets, int sources, const ValueAt& value_at) {
  const double begin = 1.0 * target * sources / targets, end = (target + 1.0) * sources / targets;
  decltype(value_at(0)) sum(0);
  for (int i = static_cast<int>(begin); i < end && i < sources; ++i) {
    sum +=
        value_at(i) * static_cast<float>((std::min<double>(i + 1, end) - std::max<double>(i, begin)) / (end - begin));
  }
  return sum;
}

}  // namespace

glm::vec3 Panorama::direction_at(const glm::vec2& uv) {
  const float around = (uv.x - 0.5f) * 2 * pi, down = uv.y * pi;
  return {std::sin(down) * std::cos(around), std::cos(down), std::sin(down) * std::sin(around)};
}

glm::vec2 Panorama::place_of(const glm::vec3& direction) {
  return {0.5f + std::atan2(direction.z, direction.x) / (2 * pi), std::acos(glm::clamp(direction.y, -1.f, 1.f)) / pi};
}

glm::vec3 Panorama::sample(const glm::vec2& uv) const {
  // Two turns are added so that a cast rounds down.
  const float x = (uv.x + 2) * static_cast<float>(width) - 0.5f,
              y = std::max(0.f, uv.y * static_cast<float>(height) - 0.5f);
  const int column = static_cast<int>(x), top = std::min(static_cast<int>(y), height - 1),
            bottom = std::min(top + 1, height - 1);
  const int left = column % width, right = left + 1 == width ? 0 : left + 1;
  const float across = x - static_cast<float>(column);
  return mix(mix(at(left, top), at(right, top), across), mix(at(left, bottom), at(right, bottom), across),
             y - static_cast<float>(top));
}

Panorama decode_panorama(std::string_view file) {
  if (file.starts_with("#?")) return decode_radiance(file);
  if (file.starts_with("v/1\x01")) throw Error(ErrorCode::unknown_format, "it is OpenEXR; save it as Radiance .hdr");
  if (!read_image_header(file))
    throw Error(ErrorCode::unknown_format, "it is not a Radiance .hdr, PNG, JPEG or WebP image");
  const Image image = decode_image(file);
  Panorama panorama(image.width, image.height);
  std::ranges::transform(image.pixels, panorama.texels.begin(),
                         [](Pixel pixel) { return glm::vec3(from_srgb8(pixel.r, pixel.g, pixel.b)); });
  return panorama;
}

Panorama resize(const Panorama& source, int width, int height) {
  Panorama resized(width, height);
  // Rows near a pole hold less of the sphere.
  std::vector<float> areas(source.height);
  for (int y = 0; y < source.height; ++y)
    areas[y] = std::sin(pi * (static_cast<float>(y) + 0.5f) / static_cast<float>(source.height));
  parallel_for(height, [&](size_t row) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < width; ++x) {
      if (width > source.width && height > source.height) {
        resized.at(x, y) = source.sample((glm::vec2(x, y) + 0.5f) / glm::vec2(width, height));
        continue;
      }
      const glm::vec4 sum = mean_over(y, height, source.height, [&](int j) {
        return glm::vec4(mean_over(x, width, source.width, [&](int i) { return source.at(i, j); }), 1) * areas[j];
      });
      resized.at(x, y) = glm::vec3(sum) / sum.w;
    }
  });
  return resized;
}

}  // namespace farframe
