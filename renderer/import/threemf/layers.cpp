#include "renderer/import/threemf/layers.h"

#include <algorithm>
#include <cmath>

#include "renderer/image/decode.h"
#include "renderer/image/encode.h"
#include "renderer/scene/error.h"
#include "renderer/scene/parallel.h"

namespace farframe::threemf {
namespace {

template <class ColorOf>
glm::vec3 blend(std::span<const Layer> layers, ColorOf color_of) {
  glm::vec3 sum = color_of(0);
  for (size_t i = 1; i < layers.size(); ++i) {
    const Color above = color_of(i);
    sum = layers[i].multiplies ? sum * glm::vec3(above) : glm::mix(sum, glm::vec3(above), above.a);
  }
  return sum;
}

uint8_t encode_channel(float linear) {
  return static_cast<uint8_t>(std::lround(255 * linear_to_srgb(linear)));
}

}  // namespace

Color blend_colors(std::span<const Layer> layers) {
  return {blend(layers, [&](size_t i) { return layers[i].color; }), 1};
}

std::shared_ptr<const EncodedImage> blend_images(std::span<const Layer> layers, size_t& pixels_left) {
  size_t width = 1, height = 1;
  std::string name;
  for (const Layer& layer : layers) {
    if (!layer.image) continue;
    const auto header = read_image_header(layer.image->bytes.view());
    if (!header) return nullptr;
    width = std::max<size_t>(width, header->width);
    height = std::max<size_t>(height, header->height);
    name = layer.image->name;
  }
  if (width * height > pixels_left / layers.size()) return nullptr;
  pixels_left -= width * height * layers.size();

  std::vector<Image> images(layers.size());
  try {
    parallel_for(layers.size(), [&](size_t i) {
      if (layers[i].image) images[i] = decode_image(layers[i].image->bytes.view());
    });
  } catch (const Error&) {
    return nullptr;
  }
  Image blended(static_cast<int>(width), static_cast<int>(height));
  parallel_for(height, [&](size_t y) {
    for (size_t x = 0; x < width; ++x) {
      const glm::vec3 color = blend(layers, [&](size_t i) {
        if (!layers[i].image) return layers[i].color;
        const Pixel texel = images[i].row(static_cast<int>(y * images[i].height / height))[x * images[i].width / width];
        return from_srgb8(texel.r, texel.g, texel.b, texel.a);
      });
      blended.pixels[y * width + x] = {encode_channel(color.r), encode_channel(color.g), encode_channel(color.b), 255};
    }
  });
  return std::make_shared<const EncodedImage>(EncodedImage{Bytes(encode_png(blended)), name});
}

}  // namespace farframe::threemf
