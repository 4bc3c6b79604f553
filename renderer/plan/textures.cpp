#include "renderer/plan/textures.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "renderer/image/decode.h"

namespace farframe {
namespace {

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

ReadyTexture decode(const EncodedImage& file, TextureUse use) {
  ReadyTexture ready;
  Image image;
  try {
    image = (use == TextureUse::color ? decode_image : decode_data_image)(file.bytes.view());
  } catch (const Error& error) {
    ready.failure = error;
    return ready;
  }
  ready.has_alpha =
      use != TextureUse::data && read_image_header(file.bytes.view())->format != "jpeg" && has_alpha(image);
  if (use == TextureUse::color && ready.has_alpha) ready.alpha_content = alpha_content_of(image);
  if (use == TextureUse::data) ready.relief = relief_in(image);
  ready.mipmaps = make_mipmaps(std::move(image), use == TextureUse::color);
  return ready;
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
  std::vector<ReadyTexture> made(fresh.size());
  std::atomic<size_t> next = 0;
  parallel_for(fresh.size(), [&](size_t /*turn*/) {
    const size_t i = next++;
    made[i] = decode(*fresh[i].first, fresh[i].second);
  });
  for (size_t i = 0; i < fresh.size(); ++i) ready_.put(fresh[i].first, std::move(made[i]), fresh[i].second);

  for (const auto& [image, use] : used) {
    if (const auto& failure = ready_.find(image.get(), use)->failure) report(*image, *failure, warnings);
  }
}

const ReadyTexture* TextureCache::find(const Material& material, TextureSlot slot) const {
  const EncodedImage* image = material.texture(slot).image.get();
  const ReadyTexture* ready = image ? ready_.find(image, use_of(slot)) : nullptr;
  return ready && !ready->failure ? ready : nullptr;
}

}  // namespace farframe
