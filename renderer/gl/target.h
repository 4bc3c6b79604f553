#pragma once

#include "renderer/gl/programs.h"
#include "renderer/gl/tiles.h"

namespace farframe::gl {

// A texture that is drawn to, with its depth if it has one.
struct Canvas {
  // It only grows, since the sizes of a stream's drafts vary.
  void make_room(const glm::ivec2& wanted, GLenum color_format, int samples = 1, bool has_depth = false);
  // Binds it, and confines drawing to this much of it.
  void draw_to(const glm::ivec2& used) const;

  glm::ivec2 size{0};
  Texture color, depth;
  Framebuffer framebuffer;
};

// The coarse grid of renderer/shading/cavities.glsl. It spans a whole picture, and each tile fills in its part.
struct CavityCells {
  explicit CavityCells(const Frame& frame);

  Canvas nearness, sharp_shades, soft_shades;
};

// Where a tile is drawn: samples of linear colour and of depth, and the pixels that they become.
class Target {
 public:
  // Binds and clears the samples, and tells the shaders of the tile, whose view is a crop of the frame's.
  void begin(const Frame& frame, const View& view, const glm::ivec2& corner);

  // Once surfaces have been drawn. It finds the nearness of the tile's pixels, and gives the cells theirs.
  void resolve_nearness(const Programs& programs, const CavityCells& cells);
  // Once every tile has given the cells their nearness.
  static void shade_cells(const Programs& programs, const CavityCells& cells);

  // Makes pixels of the samples, and copies those that are kept to the image.
  void finish(const Programs& programs, const TileAreas& tile, Image& image);

 private:
  glm::ivec2 size_{0};
  Canvas one_sample_, four_samples_, nearness_, pixels_;
  StreamBuffer tile_;
};

}  // namespace farframe::gl
