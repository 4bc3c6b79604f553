#pragma once

#include "renderer/gl/device_meshes.h"
#include "renderer/gl/device_textures.h"
#include "renderer/gl/draw_order.h"
#include "renderer/gl/programs.h"

namespace farframe::gl {

// Draws and shades a frame's surfaces, with the depth test, into the framebuffer that is bound.
class SurfacePass {
 public:
  SurfacePass();

  bool can_hold(const Frame& frame) const;
  // `view` is the tile's. It leaves the frame's environment bound, and a vertex array for passes that read no vertices.
  void draw(const Frame& frame, const DrawOrder& order, const View& view, Programs& programs);
  // In its latest draw, for which this waits.
  bool drew_anything() const;

  void drop_unused() {
    meshes_.drop_unused();
    textures_.drop_unused();
  }

 private:
  struct Batch;

  std::vector<Batch> upload_batches(const Frame& frame, const DrawOrder& order, const View& view);
  void upload_materials(const Frame& frame, const DrawOrder& order);
  static void draw_batch(const Batch& batch);

  DeviceMeshes meshes_;
  DeviceTextures textures_;
  VertexArray vertex_array_ = make_vertex_array(), no_vertices_ = make_vertex_array();
  Query any_samples_ = make_query(GL_ANY_SAMPLES_PASSED);
  StreamBuffer placements_, sections_, commands_, materials_, factors_, lamps_, probes_;
};

}  // namespace farframe::gl
