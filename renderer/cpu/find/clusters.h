#pragma once

#include "renderer/cpu/find/finder.h"

namespace farframe {

// Up to 128 triangles that follow one another in a mesh, which are culled as one by their box in Mesh::clusters. Files
// mostly list neighbours together, so the boxes are small with no sorting. A run of strokes is a cluster too.
struct Cluster {
  uint32_t drawable;
  uint32_t first_id;
  uint32_t size;
  float distance;  // Of its middle, along the view axis.
  const Box<float>* box;
};

// Those of a step that reach into the rows' frustum, in order of id.
std::vector<Cluster> clusters_in_view(const DrawList& list, const Step& step, Rows rows);

// Sorts clusters roughly from near to far, and splits them into rounds, so that what one draws can hide the next.
// A few clusters are not worth splitting.
std::vector<std::vector<Cluster>> near_to_far(std::vector<Cluster> clusters);

// One level of a hierarchical Z buffer: the farthest depth drawn in each block of four by four pixels. A box is hidden
// if its nearest point is behind that in every block that it covers.
class BlockDepths {
 public:
  BlockDepths(const View& view, Rows rows);

  float* row_at(int y);
  void clear() { std::ranges::fill(depths_, -INFINITY); }
  // Whether every part of the cluster is sure to lie behind what has been drawn.
  bool hides(const DrawList& list, const Cluster& cluster) const;

 private:
  bool hides(const Drawable& drawable, const glm::vec3& middle, const glm::vec3& half, int splits) const;

  const View& view_;
  Rows rows_;
  size_t columns_;
  std::vector<float> depths_;
};

}  // namespace farframe
