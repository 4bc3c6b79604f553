#pragma once

#include <optional>
#include <vector>

#include "base/simd/lanes.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// The lines of one layer as seen from above, sorted into square cells to find what a short ray crosses.
class LineGrid {
 public:
  struct Crossing {
    float distance;
    float height;
    bool is_square;  // Whether the line lies about at right angles to the ray.
  };

  // Each line is lengthened by `margin`, so that no ray slips through a joint or a seam.
  void reset(const Box<float>& bounds, float cell_size, float margin);
  void add(const glm::vec3& from, const glm::vec3& to);

  // The first at `origin + distance * direction`, between two distances. The direction is of unit length.
  std::optional<Crossing> first_crossing(const glm::vec2& origin, const glm::vec2& direction, float least,
                                         float most) const;

 private:
  // Up to four lines of a cell, which are tested at once. The rest have no length.
  struct Block {
    Lanes x, y, way_x, way_y, height;
    int count;
    int next;  // In its cell, or -1.
  };

  template <class Visit>
  void for_each_cell(const glm::vec2& a, const glm::vec2& b, const Visit& visit) const;

  float cell_size_ = 1, per_cell_ = 1, margin_ = 0;
  glm::vec2 corner_{0};
  glm::ivec2 size_{0};
  std::vector<int> firsts_;
  std::vector<Block> blocks_;
};

}  // namespace farframe
