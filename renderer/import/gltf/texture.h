#pragma once

#include "renderer/import/gltf/storage.h"

namespace farframe::gltf {

// A file's textures, samplers and images. Each image is fetched once, when first used. Not thread safe.
class Textures {
 public:
  Textures(const Json& root, std::string path, Storage& storage, Companions& companions, Warnings& warnings);

  // From a material's reference to a texture. `uv_set` is the file's number for it. The image is null, with a warning,
  // if it can't be had.
  Texture read(const Json& reference);

 private:
  std::shared_ptr<const EncodedImage> image_of(const Json& texture);
  std::shared_ptr<const EncodedImage> fetch(const Json& image);

  std::vector<Json> textures_, samplers_, images_;
  std::map<size_t, std::shared_ptr<const EncodedImage>> fetched_;
  std::string path_;
  Storage& storage_;
  Companions& companions_;
  Warnings& warnings_;
};

}  // namespace farframe::gltf
