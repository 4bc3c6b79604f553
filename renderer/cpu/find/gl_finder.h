#pragma once

#include "base/weak_cache.h"
#include "renderer/cpu/find/finder.h"
#include "renderer/gl/objects.h"

namespace farframe {

// Finds what is visible with GL's depth test. Each of a pixel's samples is drawn in a pass of its own, into one
// channel of a picture of triangle ids, so that every device samples the same places.
class GlFinder : public Finder {
 public:
  GlFinder();
  std::optional<std::vector<Band>> find(const DrawList& list, Rows rows) override;
  void drop_unused() override { geometry_.drop_unused(); }

 private:
  struct Geometry {
    gl::Buffer positions, indices;
  };

  void prepare_target(int width, int height);
  void draw_sample(const DrawList& list, Rows rows, int sample);
  void draw(const Drawable& drawable, const glm::dmat4& projection, float slope_bias);
  void read_ids(const DrawList& list, Rows rows, std::vector<Band>& bands) const;
  bool read_layers(const DrawList& list, std::vector<Band>& bands) const;

  gl::Program id_program_, layer_program_;
  gl::VertexArray vertex_array_;
  gl::Buffer layers_;
  gl::Texture ids_, depths_;
  gl::Framebuffer target_;
  glm::ivec2 target_size_{0};
  WeakCache<Mesh, Geometry> geometry_;
};

}  // namespace farframe
