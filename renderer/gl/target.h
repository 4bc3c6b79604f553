#pragma once

#include "renderer/gl/objects.h"
#include "renderer/plan/frame.h"

namespace farframe::gl {

// Where a tile of a picture is drawn: samples of linear colour and of depth, and the pixels that they become.
class Target {
 public:
  // A full HD picture is one tile, and takes about 120 MB with four samples.
  static constexpr int most_columns = 2048, most_rows = 1088;

  // Binds and clears the samples, and tells the shaders of the tile, which is a crop of the frame's view.
  void begin(const Frame& frame, const View& tile);

  // Makes pixels of the samples with the composing program, and copies them to this place in the image. Returns
  // whether any sample was drawn.
  bool finish(GLuint program, const View& tile, Image& image, int left, int top);

 private:
  // Each only grows, since the sizes of a stream's drafts vary.
  struct Surfaces {
    void make_room(const View& tile, GLenum color_format, int samples, bool has_depth);

    glm::ivec2 size{0};
    Texture color, depth;
    Framebuffer framebuffer;
  };

  Surfaces one_sample_, four_samples_, pixels_;
  StreamBuffer tile_;
  Query any_samples_ = make_query(GL_ANY_SAMPLES_PASSED);
  VertexArray no_vertices_ = make_vertex_array();
};

}  // namespace farframe::gl
