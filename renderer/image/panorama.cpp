#include "renderer/image/panorama.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numbers>

#include <stb/stb_image.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "renderer/image/decode.h"
#include "renderer/scene/color.h"

namespace farframe {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr float brightest = 1e9f;

// Past the end of its input stb reads zeros, which would pass for darkness or never finish a row. This source gives
// bytes that end decoding instead, and notes that they were needed.
struct GuardedInput {
  static int read(void* user, char* data, int size) {
    auto& self = *static_cast<GuardedInput*>(user);
    const size_t count = self.unread.copy(data, size);
    self.unread.remove_prefix(count);
    // Only a refill of its buffer may come up short.
    self.ran_out |= count == 0 || (count < static_cast<size_t>(size) && size <= 4);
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
  for (size_t i = 0; i < panorama.texels.size(); ++i)
    panorama.texels[i] = min(load<glm::vec3>(values.get() + 3 * i), brightest);
  return panorama;
}

Panorama decode_linear(std::string_view file, const ImageHeader& header) {
  Panorama panorama(header.width, header.height);
  // A sun too bright for half floats is stored as infinity. NaN and negative light become zero.
  const auto light = [](float value) {
    constexpr float highest_half = 65504;
    return value > 0 ? std::isinf(value) ? highest_half : std::min(value, brightest) : 0;
  };
  decode_floats(file, header, [&](int y, std::span<const glm::vec4> row) {
    std::ranges::transform(row, &panorama.at(0, y), [&](const glm::vec4& value) {
      return glm::vec3(light(value.r), light(value.g), light(value.b));
    });
  });
  return panorama;
}

int mirrored(int i, int count) {
  return i < 0 ? -1 - i : std::min(i, 2 * count - 1 - i);
}

// For each of `targets` along a line, the sources that it takes and their weights. A tent keeps a small light in its
// place, where a box would move it to the middle of a texel.
std::vector<std::vector<std::pair<int, float>>> tents(int targets, int sources, bool wraps) {
  std::vector<std::vector<std::pair<int, float>>> taps(targets);
  const double scale = 1.0 * sources / targets, reach = std::max(1.0, scale);
  for (int target = 0; target < targets; ++target) {
    const double middle = (target + 0.5) * scale - 0.5;
    for (auto i = static_cast<int>(std::ceil(middle - reach)); i < middle + reach; ++i) {
      taps[target].emplace_back(wraps ? (i + 2 * sources) % sources : mirrored(i, sources),
                                1 - std::abs(i - middle) / reach);
    }
  }
  return taps;
}

}  // namespace

glm::vec3 Panorama::direction_at(const glm::vec2& uv) {
  const float around = (uv.x - 0.5f) * 2 * pi, down = uv.y * pi;
  return {std::sin(down) * std::cos(around), std::cos(down), std::sin(down) * std::sin(around)};
}

Panorama decode_panorama(std::string_view file) {
  if (file.starts_with("#?")) return decode_radiance(file);
  if (!read_image_header(file))
    throw Error(ErrorCode::unknown_format, "it is not a Radiance .hdr, OpenEXR, TIFF, PNG, JPEG or WebP image");
  if (const ImageHeader header = require_image_header(file); header.has_floats) return decode_linear(file, header);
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
    areas[y] =
        height >= source.height ? 1 : std::sin(pi * (static_cast<float>(y) + 0.5f) / static_cast<float>(source.height));
  const auto columns = tents(width, source.width, true), rows = tents(height, source.height, false);
  parallel_for(height, [&](size_t y) {
    for (int x = 0; x < width; ++x) {
      glm::vec4 sum(0);
      for (const auto& [row, down] : rows[y]) {
        for (const auto& [column, across] : columns[x])
          sum += glm::vec4(source.at(column, row), 1) * (down * across * areas[row]);
      }
      resized.at(x, static_cast<int>(y)) = glm::vec3(sum) / sum.w;
    }
  });
  return resized;
}

}  // namespace farframe
