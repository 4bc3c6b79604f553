#include "renderer/import/threemf/layers.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "renderer/image/decode.h"
#include "renderer/image/encode.h"

namespace farframe::threemf {
namespace {

// As the materials extension lays down, the layers over a material are blended with each other first, alpha too, and
// the result is then laid on the material, whatever method the file gives for that.
template <class ColorOf>
glm::vec3 blend(std::span<const Layer> layers, ColorOf color_of) {
  const size_t first = layers[0].is_material && layers.size() > 1 ? 1 : 0;
  Color sum = color_of(first);
  for (size_t i = first + 1; i < layers.size(); ++i) {
    const Color above = color_of(i);
    sum = layers[i].multiplies ? sum * above : glm::mix(sum, Color(glm::vec3(above), 1), above.a);
  }
  return first == 0 ? sum : glm::mix(color_of(0), sum, sum.a);
}

uint8_t encode_channel(float linear) {
  return static_cast<uint8_t>(std::lround(255 * linear_to_srgb(linear)));
}

Wrap wrap_along(const Texture& texture, int axis) {
  return axis == 0 ? texture.wrap_u : texture.wrap_v;
}

// The part of one axis of UV space that the blended image covers.
struct Stretch {
  float low = 0, high = 1;
  Wrap wrap = Wrap::clamp;

  float size() const { return high - low; }
  float at(size_t pixel, size_t pixels) const {
    return low + size() * (static_cast<float>(pixel) + 0.5f) / static_cast<float>(pixels);
  }
};

// One tile serves where all the images go on alike past their edges. Otherwise it takes what the surface uses.
Stretch choose_stretch(std::span<const Layer> layers, const Box<float>& uvs, int axis) {
  std::set<Wrap> wraps;
  bool any_ends = false;
  for (const Layer& layer : layers) {
    if (!layer.texture.image) continue;
    wraps.insert(wrap_along(layer.texture, axis));
    any_ends |= layer.ends[axis];
  }
  if (wraps.size() == 1 && !any_ends) return {.wrap = *wraps.begin()};
  // A margin that is clamped must be wide enough that the smaller mipmaps don't smear the image over it.
  const float margin = wraps.size() == 1 ? 0.25f : 3;
  return {uvs.min[axis] < 0 ? std::clamp(std::floor(uvs.min[axis]), -margin, 0.f) : 0,
          uvs.max[axis] > 1 ? std::clamp(std::ceil(uvs.max[axis]), 1.f, 1 + margin) : 1};
}

int wrapped(int texel, int count, Wrap wrap) {
  if (wrap == Wrap::clamp) return std::clamp(texel, 0, count - 1);
  const int period = wrap == Wrap::repeat ? count : 2 * count, within = (texel % period + period) % period;
  return within < count ? within : period - 1 - within;
}

Color color_at(const Layer& layer, const Image& image, const glm::vec2& uv, bool interpolates) {
  const auto texel = [&](const glm::ivec2& at) {
    const Pixel pixel =
        image.row(wrapped(at.y, image.height, layer.texture.wrap_v))[wrapped(at.x, image.width, layer.texture.wrap_u)];
    return from_srgb8(pixel.r, pixel.g, pixel.b, pixel.a);
  };
  const glm::vec2 place = glm::vec2(uv.x, 1 - uv.y) * glm::vec2(image.width, image.height);
  Color color = texel(floor(place));
  if (interpolates && layer.texture.filter == Filter::linear) {
    const glm::ivec2 corner = floor(place - 0.5f);
    const glm::vec2 share = fract(place - 0.5f);
    color = mix(mix(texel(corner), texel(corner + glm::ivec2(1, 0)), share.x),
                mix(texel(corner + glm::ivec2(0, 1)), texel(corner + 1), share.x), share.y);
  }
  for (int axis = 0; axis < 2; ++axis) {
    if (layer.ends[axis] && (uv[axis] < 0 || uv[axis] > 1)) color.a = 0;
  }
  return color;
}

}  // namespace

Color blend_colors(std::span<const Layer> layers) {
  return {blend(layers, [&](size_t i) { return layers[i].color; }), 1};
}

Texture blend_images(std::span<const Layer> layers, const Box<float>& uvs, size_t& pixels_left) {
  glm::ivec2 tile(1);
  const Texture* top = nullptr;
  for (const Layer& layer : layers) {
    if (!layer.texture.image) continue;
    const auto header = read_image_header(layer.texture.image->bytes.view());
    if (!header || std::max(header->width, header->height) > limits::texture_side) return {};
    tile = max(tile, glm::ivec2(header->width, header->height));
    top = &layer.texture;
  }
  if (!top) return {};
  const Stretch across = choose_stretch(layers, uvs, 0), up = choose_stretch(layers, uvs, 1);
  const size_t decoded = static_cast<size_t>(tile.x) * tile.y;
  // An edge is as sharp as the pixels are small, so a small image that has one is enlarged.
  constexpr int least_side = 256;
  constexpr float longest_side = 4096;
  const bool has_margin = across.size() > 1 || up.size() > 1;
  const glm::ivec2 enlargement = has_margin ? 4 * max(least_side / 4 / tile, 0) : glm::ivec2(0);
  const glm::vec2 sides = min(glm::vec2(tile * max(enlargement, 1)) * glm::vec2(across.size(), up.size()),
                              max(glm::vec2(tile), longest_side));
  const auto width = static_cast<size_t>(sides.x), height = static_cast<size_t>(sides.y);
  const size_t cost = std::max(decoded, width * height) * layers.size();
  if (cost > pixels_left) return {};
  pixels_left -= cost;

  std::vector<Image> images(layers.size());
  try {
    parallel_for(layers.size(), [&](size_t i) {
      if (layers[i].texture.image) images[i] = decode_image(layers[i].texture.image->bytes.view());
    });
  } catch (const Error&) {
    return {};
  }
  Image blended(static_cast<int>(width), static_cast<int>(height));
  parallel_for(height, [&](size_t y) {
    for (size_t x = 0; x < width; ++x) {
      const glm::vec2 uv(across.at(x, width), up.at(height - 1 - y, height));
      const glm::vec3 color = blend(layers, [&](size_t i) {
        return layers[i].texture.image ? color_at(layers[i], images[i], uv, enlargement != glm::ivec2(0))
                                       : layers[i].color;
      });
      blended.pixels[y * width + x] = {encode_channel(color.r), encode_channel(color.g), encode_channel(color.b), 255};
    }
  });
  return {.image = std::make_shared<const EncodedImage>(EncodedImage{Bytes(encode_png(blended)), top->image->name}),
          .filter = top->filter,
          .wrap_u = across.wrap,
          .wrap_v = up.wrap,
          .uv_transform = {
              {1 / across.size(), 0, 0}, {0, 1 / up.size(), 0}, {-across.low / across.size(), -up.low / up.size(), 1}}};
}

}  // namespace farframe::threemf
