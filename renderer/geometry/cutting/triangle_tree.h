#pragma once

#include <array>
#include <span>
#include <vector>

#include "renderer/scene/vectors.h"

namespace farframe {

using Corners = std::array<glm::dvec3, 3>;

// The points p where each of the three functions dot(row, (p, 1)) lies between its least and its most.
struct Prism {
  std::array<glm::dvec4, 3> rows;
  glm::dvec3 least, most;
};

// A tree of boxes, each of whose nodes halves its triangles.
class TriangleTree {
 public:
  explicit TriangleTree(std::span<const Corners> triangles);

  const Box<double>& bounds() const { return boxes_[1]; }

  // Lists the triangles that may reach into a prism, and returns how many boxes it looked at.
  size_t find(const Prism& prism, std::vector<uint32_t>& found) const;

 private:
  static constexpr size_t leaf_size = 8;
  struct Member {
    glm::vec3 middle;
    uint32_t triangle;
  };

  Box<double> build(size_t node, std::span<Member> some, std::span<const Corners> triangles);
  size_t search(size_t node, std::span<const Member> some, const Prism& prism, std::vector<uint32_t>& found) const;

  std::vector<Member> members_;
  std::vector<Box<double>> boxes_;  // A node's halves are at twice its place, and the next.
};

}  // namespace farframe
