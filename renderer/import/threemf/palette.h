#pragma once

#include "renderer/geometry/polygon_mesh.h"
#include "renderer/import/files/companions.h"
#include "renderer/import/threemf/document.h"

namespace farframe::threemf {

// How one entry of a property group is drawn.
struct Swatch {
  MaterialPtr uniform;  // For a triangle with this entry at every corner. Null if `varying` must serve.
  MaterialPtr varying;  // Goes with `uv` or `color` at each corner.
  uint32_t uv = none;
  uint32_t color = none;
};

// What the palettes of all of a package's parts share.
struct TextureSource {
  Companions files;
  size_t pixels_left = size_t{96} << 20;  // For blending layers.
};

// Turns the property groups of one part into materials, as they are needed.
class Palette {
 public:
  Palette(const Document& document, TextureSource& textures, Warnings& warnings)
      : document_(document), textures_(textures), warnings_(warnings) {}

  // Empty if there is no such group.
  std::span<const Swatch> swatches(uint32_t id);

  // A mesh of faces whose corners have a swatch's `uv`, and its `color` as their normal.
  Mesh build(const FaceList& faces) const;
  // Gives the positions for the faces that follow.
  void set_vertices(std::span<const glm::dvec3> vertices) { set_positions(pool_, vertices); }

 private:
  std::vector<Swatch> from_colors(std::span<const Color> colors, uint32_t finishes);
  std::vector<Swatch> from_texture(const PropertyGroup& group);
  std::vector<Swatch> from_layers(const PropertyGroup& group);
  Texture texture_of(const PropertyGroup& group);
  Material finished(uint32_t finishes, size_t entry) const;
  uint32_t add_uv(const glm::vec2& uv);

  const Document& document_;
  TextureSource& textures_;
  Warnings& warnings_;
  std::map<uint32_t, std::vector<Swatch>> groups_;
  Mesh pool_;
};

}  // namespace farframe::threemf
