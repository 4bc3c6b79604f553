#pragma once

#include <map>
#include <span>

#include "renderer/gl/objects.h"
#include "renderer/scene/error.h"
#include "renderer/scene/material.h"

namespace farframe {

struct ReadyTexture {
  gl::Texture texture;
  glm::vec2 size{0};
  bool has_alpha = false;
  std::optional<Error> failure;
};

// Decoded textures, each kept for as long as something holds its EncodedImage.
class TextureCache {
 public:
  // Decodes those that are new, side by side. A damaged one is an error or a warning, as its EncodedImage says.
  void prepare(std::span<const Material* const> materials, Warnings& warnings);

  // Null if the material has no usable texture there. The material must have been prepared.
  const ReadyTexture* find(const Material& material, TextureSlot slot) const;

  void drop_unused();
  size_t memory_size() const;

 private:
  using Key = std::pair<const EncodedImage*, bool>;  // The image, and whether it is read as sRGB.
  struct Entry {
    std::weak_ptr<const EncodedImage> owner;
    ReadyTexture ready;
  };

  void decode(std::span<const Key> keys);

  std::map<Key, Entry> entries_;
};

}  // namespace farframe
