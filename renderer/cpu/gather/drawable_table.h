#pragma once

#include "renderer/cpu/gather/generated_normals.h"
#include "renderer/cpu/gather/points.h"

namespace farframe {

// What the triangles of one drawable have in common, kept together for the loops over fragments.
struct DrawableRecord {
  bool holds(uint32_t id) const { return id - first_id < count; }

  uint32_t first_id, count;
  const uint32_t* indices;
  const glm::vec3* positions;
  const glm::vec3* normals;  // For each vertex or each corner. Null if they are flat, or `creased` has them.
  const CreasedNormals* creased;
  const Drawable* drawable;
  const Surface* surface;
  const ShadingGroup* group;
  bool has_vertex_normals;
  bool is_textured;
  bool has_colors_or_uvs;
};

// A record for each drawable, with the normals that the triangles in some bands need.
class DrawableTable {
 public:
  DrawableTable(const Frame& frame, std::span<const Band> bands);

  const Frame& frame() const { return frame_; }
  const DrawableRecord& operator[](size_t drawable) const { return records_[drawable]; }
  const DrawableRecord& record_of(uint32_t id) const { return records_[frame_.list.drawable_of(id)]; }

 private:
  const Frame& frame_;
  GeneratedNormals generated_normals_;
  std::vector<DrawableRecord> records_;
};

}  // namespace farframe
