#pragma once

#include <span>

#include "base/error.h"
#include "base/weak_cache.h"
#include "renderer/gl/objects.h"
#include "renderer/image/content.h"
#include "renderer/scene/material.h"

namespace farframe {

struct ReadyTexture {
  gl::Texture texture;
  glm::vec2 size{0};
  bool has_alpha = false;
  AlphaContent alpha_content = AlphaContent::unknown;  // Of a colour map that has alpha.
  Relief relief = Relief::unknown;                     // Of a normal or bump map.
  // For rays and exact passes, which don't go through GL: its alpha or, in an opacity map that has none, its red.
  Buffer<uint8_t> coverage;
  std::optional<Error> failure;
};

enum class TextureUse { color, data, opacity };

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

  void decode(std::span<const Key> keys);

  WeakCache<EncodedImage, ReadyTexture, TextureUse> ready_;
};

}  // namespace farframe
