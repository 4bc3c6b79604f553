#include "renderer/cpu/plan/textures.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "renderer/image/decode.h"
#include "renderer/image/mipmap.h"

namespace farframe {
namespace {

TextureUse use_of(TextureSlot slot) {
  using enum TextureSlot;
  for (const TextureSlot srgb : {color, light, emissive, specular_glossiness, specular_tint, sheen}) {
    if (slot == srgb) return TextureUse::color;
  }
  return slot == opacity ? TextureUse::opacity : TextureUse::data;
}

size_t pixel_count(const EncodedImage& image) {
  const auto header = read_image_header(image.bytes.view());
  if (!header || std::max(header->width, header->height) > limits::texture_side) return 0;
  return static_cast<size_t>(header->width) * header->height;
}

bool has_alpha(const Image& image) {
  uint64_t all = image.pixels.back().a == 255 ? UINT64_MAX : 0;
  for (size_t i = 0; i + 1 < image.pixels.size(); i += 2) all &= load<uint64_t>(&image.pixels[i]);
  return (~all & 0xff000000ff000000) != 0;
}

std::vector<Image> decode_levels(const EncodedImage& image, TextureUse use, ReadyTexture& ready) {
  std::vector<Image> levels;
  try {
    levels.push_back((use == TextureUse::color ? decode_image : decode_data_image)(image.bytes.view()));
  } catch (const Error& error) {
    ready.failure = error;
    return levels;
  }
  ready.has_alpha =
      use != TextureUse::data && read_image_header(image.bytes.view())->format != "jpeg" && has_alpha(levels[0]);
  if (use == TextureUse::color && ready.has_alpha) ready.alpha_content = alpha_content_of(levels[0]);
  if (use == TextureUse::data) ready.relief = relief_in(levels[0]);
  if (use == TextureUse::opacity || (use == TextureUse::color && ready.has_alpha)) {
    ready.coverage.resize(levels[0].pixels.size());
    std::ranges::transform(levels[0].pixels, ready.coverage.begin(), ready.has_alpha ? &Pixel::a : &Pixel::r);
  }
  while (levels.back().pixels.size() > 1) levels.push_back(halve(levels.back(), use == TextureUse::color));
  return levels;
}

void upload(const std::vector<Image>& levels, TextureUse use, ReadyTexture& ready) {
  const int count = static_cast<int>(levels.size());
  ready.size = {levels[0].width, levels[0].height};
  ready.texture =
      gl::make_texture(use == TextureUse::color ? GL_SRGB8_ALPHA8 : GL_RGBA8, levels[0].width, levels[0].height, count);
  for (int level = 0; level < count; ++level) {
    gl::glTextureSubImage2D(ready.texture, level, 0, 0, levels[level].width, levels[level].height, GL_RGBA,
                            GL_UNSIGNED_BYTE, levels[level].bytes());
  }
}

void report(const EncodedImage& image, const Error& failure, Warnings& warnings) {
  if (!image.in_scene) {
    return warnings.add("invalid_texture", "left out the texture {}: {}", quote(image.name), failure.what());
  }
  const ErrorCode code = failure.code() == ErrorCode::limit_exceeded ? failure.code() : ErrorCode::invalid_scene;
  throw Error(code, "the texture can't be used: {}", failure.what()).at(image.name);
}

}  // namespace

void TextureCache::prepare(std::span<const Material* const> materials, Warnings& warnings) {
  drop_unused();
  std::set<Key> seen;
  std::vector<Key> used;
  const Material* previous = nullptr;
  for (const Material* material : materials) {
    if (std::exchange(previous, material) == material) continue;
    for (size_t slot = 0; slot < texture_slot_count; ++slot) {
      const auto& image = material->textures[slot].image;
      if (!image) continue;
      const Key key(image, use_of(static_cast<TextureSlot>(slot)));
      if (seen.insert(key).second) used.push_back(key);
    }
  }
  size_t pixels = 0;
  for (const Key& key : used) pixels += pixel_count(*key.first);
  if (pixels > limits::texture_pixels) {
    throw Error(ErrorCode::limit_exceeded, "the textures have {} pixels in all; the limit is {}", pixels,
                limits::texture_pixels);
  }

  std::vector<Key> fresh;
  std::ranges::copy_if(used, std::back_inserter(fresh),
                       [&](const Key& key) { return !ready_.find(key.first.get(), key.second); });
  // The largest start first, so that no core is left with one at the end.
  std::ranges::stable_sort(fresh, std::greater(), [](const Key& key) { return key.first->bytes.size(); });
  // A few at a time, so that the decoded copies never rival the textures themselves.
  const size_t group = 4 * static_cast<size_t>(core_count());
  for (size_t first = 0; first < fresh.size(); first += group)
    decode(std::span(fresh).subspan(first, std::min(group, fresh.size() - first)));

  for (const auto& [image, use] : used) {
    if (const auto& failure = ready_.find(image.get(), use)->failure) report(*image, *failure, warnings);
  }
}

void TextureCache::decode(std::span<const Key> keys) {
  std::vector<ReadyTexture> made(keys.size());
  std::vector<std::vector<Image>> levels(keys.size());
  std::vector<std::atomic<bool>> is_decoded(keys.size());
  const auto upload_decoded = [&] {
    for (size_t i = 0; i < keys.size(); ++i) {
      if (is_decoded[i] && !levels[i].empty()) upload(std::exchange(levels[i], {}), keys[i].second, made[i]);
    }
  };
  // Only the thread that has the context can upload, and the others decode on meanwhile.
  const std::thread::id context_thread = std::this_thread::get_id();
  std::atomic<size_t> next = 0;
  parallel_for(keys.size(), [&](size_t /*turn*/) {
    const size_t i = next++;
    levels[i] = decode_levels(*keys[i].first, keys[i].second, made[i]);
    is_decoded[i] = true;
    if (std::this_thread::get_id() == context_thread) upload_decoded();
  });
  upload_decoded();
  gl::check_errors();
  for (size_t i = 0; i < keys.size(); ++i) ready_.put(keys[i].first, std::move(made[i]), keys[i].second);
}

const ReadyTexture* TextureCache::find(const Material& material, TextureSlot slot) const {
  const EncodedImage* image = material.texture(slot).image.get();
  const ReadyTexture* ready = image ? ready_.find(image, use_of(slot)) : nullptr;
  return ready && !ready->failure ? ready : nullptr;
}

}  // namespace farframe
