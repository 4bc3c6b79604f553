#pragma once

#include <span>

#include "base/error.h"
#include "base/weak_cache.h"
#include "renderer/image/content.h"
#include "renderer/image/mipmap.h"
#include "renderer/scene/material.h"

namespace farframe {

struct ReadyTexture {
  Mipmaps mipmaps;
  bool has_alpha = false;
  AlphaContent alpha_content = AlphaContent::unknown;  // Of a colour map that has alpha.
  Relief relief = Relief::unknown;                     // Of a normal or bump map.
  std::optional<Error> failure;
};

enum class TextureUse { color, data, opacity };

constexpr TextureUse use_of(TextureSlot slot) {
  using enum TextureSlot;
  for (const TextureSlot srgb : {color, light, emissive, specular_glossiness, specular_tint, sheen}) {
    if (slot == srgb) return TextureUse::color;
  }
  return slot == opacity ? TextureUse::opacity : TextureUse::data;
}

// Decoded textures, each kept for as long as something holds its EncodedImage.
class TextureCache {
 public:
  // Decodes those that are new, side by side. A damaged one is an error or a warning, as its EncodedImage says.
  void prepare(std::span<const Material* const> materials, Warnings& warnings);

  // Null if the material has no usable texture there. The material must have been prepared.
  const ReadyTexture* find(const Material& material, TextureSlot slot) const;

  void drop_unused() { ready_.drop_unused(); }

 private:
  using Key = std::pair<std::shared_ptr<const EncodedImage>, TextureUse>;

  WeakCache<EncodedImage, ReadyTexture, TextureUse> ready_;
};

}  // namespace farframe
