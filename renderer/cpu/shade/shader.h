#pragma once

#include "renderer/cpu/shade/shading_program.h"

namespace farframe {

// The second stage of drawing. It packs lists of points into a buffer and has GL shade one point for each pixel of a
// narrow target, so the cost follows the number of points and not the number of triangles.
class Shader {
 public:
  Shader();

  // Points each list's `shaded` into the buffer that is returned. Lists of one group must have the same attributes.
  [[nodiscard]] Buffer<glm::vec4> shade(std::vector<PointList*> lists, const Frame& frame, ShaderOutput output);

 private:
  struct Piece;
  void shade_page(std::span<const Piece> pieces, size_t size, const Frame& frame, ShaderOutput output,
                  glm::vec4* colors);

  ShadingPrograms programs_;
  gl::VertexArray no_vertices_;
  gl::Texture colors_;
  gl::Framebuffer target_;
  gl::Buffer points_;
  gl::Texture points_texture_;
  size_t capacity_ = 0;
};

}  // namespace farframe
