#pragma once

#include <map>
#include <span>

#include "base/error.h"
#include "base/weak_cache.h"
#include "renderer/image/texture.h"
#include "renderer/plan/texture_detail.h"

namespace farframe {

constexpr TextureUse use_of(TextureSlot slot) {
  using enum TextureSlot;
  for (const TextureSlot srgb :
       {color, light, emissive, specular_glossiness, specular_tint, sheen, diffuse_transmission_color}) {
    if (slot == srgb) return TextureUse::color;
  }
  return slot == opacity ? TextureUse::opacity : TextureUse::data;
}

// The textures of one frame, each with just the levels that it can show. They outlast any change to the cache.
class FrameTextures {
 public:
  // Null if the material has no usable texture there, or none that can show.
  const ReadyTexture* find(const Material& material, TextureSlot slot) const;

 private:
  friend class TextureCache;

  std::map<std::pair<const EncodedImage*, TextureUse>, ReadyTexture> ready_;
};

// Decoded textures, each kept for as long as something holds its EncodedImage.
class TextureCache {
 public:
  // Decodes what is missing, side by side. `materials` has one for each instance. A damaged texture is an error or a
  // warning, as its EncodedImage says. Unless the shot is a draft, the result does not depend on what was cached.
  FrameTextures prepare(const Shot& shot, std::span<const Material* const> materials, Warnings& warnings);

  void drop_unused();

 private:
  struct Need;
  struct Decoded {
    int level = 0;  // That of its first mipmap, where 0 is the file's own size.
    ReadyTexture texture;
    std::optional<Error> failure;
  };

  std::vector<Need> list_needs(const Shot& shot, std::span<const Material* const> materials);
  const Decoded* find(const Need& need, bool is_draft) const;
  void decode_missing(std::span<const Need> needs, bool is_draft);

  WeakCache<EncodedImage, ImageHeader> headers_;
  UvDensities densities_;
  // By use, and by the halvings of its header.
  WeakCache<EncodedImage, Decoded, std::pair<TextureUse, int>> decoded_;
  std::vector<std::weak_ptr<const Buffer<Pixel>>> held_;
};

}  // namespace farframe
