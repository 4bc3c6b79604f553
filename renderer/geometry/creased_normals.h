#pragma once

#include <bit>
#include <optional>

#include "renderer/scene/mesh.h"

namespace farframe {

// Corner normals that are smooth where faces meet at a shallow angle and crisp elsewhere. Faces meet wherever their
// corners coincide, however they are indexed or wound. Only the triangles asked for get any, since a picture of a
// large mesh shows few that are big enough to need them.
//
// The wanted corners' positions go into a hash table. One pass over the whole mesh collects the corners that lie at
// those positions. A wanted corner's normal is then the mean of their faces' normals, weighted by area and angle,
// leaving out those that are more than the crease angle from its own face's.
class CreasedNormals {
 public:
  // The angle is the mesh's own, or else this one, in degrees. Without either it is chosen from the mesh's shape.
  explicit CreasedNormals(const Mesh& mesh, std::optional<float> crease_angle = {});

  void want(uint32_t triangle) { wanted_[triangle / 64] |= uint64_t{1} << triangle % 64; }

  void compute();

  // Where a triangle's three are in normals(): the count of bits up to it. One that was not wanted gets three zeros.
  uint32_t place_of(uint32_t triangle) const {
    const uint64_t up_to = wanted_[triangle / 64] << (63 - triangle % 64);
    return 3 * ((wanted_before_[triangle / 64] + std::popcount(up_to)) & -static_cast<uint32_t>(up_to >> 63));
  }
  const glm::vec3* normals() const { return normals_.data(); }

 private:
  const Mesh* mesh_;
  std::optional<float> crease_angle_;
  std::vector<uint64_t> wanted_;
  Buffer<uint32_t> wanted_before_;  // Each word of `wanted_`.
  Buffer<glm::vec3> normals_;       // The zeros, then each wanted triangle's.
};

// The same for every triangle, three to each.
Buffer<glm::vec3> creased_normals(const Mesh& mesh, std::optional<float> crease_angle = {});

}  // namespace farframe
