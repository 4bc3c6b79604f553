#include "renderer/geometry/cutting/triangle_tree.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"

namespace farframe {

TriangleTree::TriangleTree(std::span<const Corners> triangles)
    : members_(triangles.size()), boxes_(2 * std::bit_ceil(divide_up(triangles.size(), leaf_size))) {
  for (uint32_t i = 0; i < members_.size(); ++i)
    members_[i] = {triangles[i][0] + triangles[i][1] + triangles[i][2] - 3.0 * triangles[0][0], i};
  build(1, members_, triangles);
}

Box<double> TriangleTree::build(size_t node, std::span<Member> some, std::span<const Corners> triangles) {
  Box<double>& box = boxes_[node];
  if (some.size() <= leaf_size) {
    for (const Member& member : some) {
      for (const glm::dvec3& corner : triangles[member.triangle]) box.add(corner);
    }
    return box;
  }
  Box<float> sample;
  for (size_t i = 0; i < some.size(); i += some.size() / 64 + 1) sample.add(some[i].middle);
  const int axis = sample.size().x == sample.longest_side() ? 0 : sample.size().y == sample.longest_side() ? 1 : 2;
  std::ranges::nth_element(some, some.begin() + std::ssize(some) / 2, {},
                           [axis](const Member& member) { return member.middle[axis]; });
  box.add(build(2 * node, some.first(some.size() / 2), triangles));
  box.add(build(2 * node + 1, some.subspan(some.size() / 2), triangles));
  return box;
}

size_t TriangleTree::find(const Prism& prism, std::vector<uint32_t>& found) const {
  found.clear();
  return search(1, members_, prism, found);
}

size_t TriangleTree::search(size_t node, std::span<const Member> some, const Prism& prism,
                            std::vector<uint32_t>& found) const {
  const Box<double>& box = boxes_[node];
  for (int i = 0; i < 3; ++i) {
    const glm::dvec4& row = prism.rows[i];
    if (row.w + box.reach(row) < prism.least[i] || row.w - box.reach(-row) > prism.most[i]) return 1;
  }
  if (some.size() <= leaf_size) {
    for (const Member& member : some) found.push_back(member.triangle);
    return 1;
  }
  const size_t first = search(2 * node, some.first(some.size() / 2), prism, found);
  return 1 + first + search(2 * node + 1, some.subspan(some.size() / 2), prism, found);
}

}  // namespace farframe
