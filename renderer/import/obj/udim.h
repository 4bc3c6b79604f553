#pragma once

#include <map>

#include "renderer/import/files/companions.h"
#include "renderer/scene/node.h"

namespace farframe {

// Textures that come as one image for each unit square of UV space. A name stands for them all if it holds <UDIM> or
// <UVTILE>, or is that of the first tile: 1001, u1_v1, or ZBrush's u0_v0. Any reader can use it. Not thread safe.
class UdimTiles {
 public:
  explicit UdimTiles(Companions& companions) : companions_(companions) {}

  // As Companions::find_image, but a name with a token gives one of its tiles, to stand for the rest.
  std::shared_ptr<const EncodedImage> find_image(std::string_view reference, std::string_view referrer,
                                                 Warnings& warnings);

  // A part for each tile that a finished part's triangles lie in, or just that part if it has no tiled texture.
  std::vector<Part> split(const Part& part, Warnings& warnings);

 private:
  // The names of a texture's tiles.
  struct Series {
    enum class Numbering { udim, from_one, from_zero };

    std::string name_of(int tile) const;

    std::string before, after, referrer;
    Numbering numbering;
    bool has_token;  // Otherwise the name may just happen to look like a tile's.
  };

  static std::optional<Series> parse(std::string_view name, bool by_token);
  const Series* series_of(const Texture& texture);
  MaterialPtr material_for(const MaterialPtr& material, int tile, Warnings& warnings);

  Companions& companions_;
  std::map<std::shared_ptr<const EncodedImage>, std::optional<Series>> series_;
  std::map<std::pair<MaterialPtr, int>, MaterialPtr> materials_;
};

}  // namespace farframe
