#include <random>

#include <gtest/gtest.h>

#include "renderer/scene/mesh.h"

namespace farframe {
namespace {

TEST(FarthestVertex, IsTheFarthestOfThoseInUse) {
  std::mt19937 random(5);
  std::normal_distribution<float> spread;
  const auto vector = [&] { return glm::vec3{spread(random), spread(random), spread(random)}; };
  for (const size_t count : {1, 3, 9, 385, 5000, 120'001}) {
    for (const bool is_indexed : {false, true}) {
      // A random walk, so that clusters lie apart.
      Mesh made{.primitive = Primitive::points};
      for (glm::vec3 at(0); made.positions.size() < count;) made.positions.push_back(at += vector());
      for (size_t i = 0; is_indexed && i < count; i += 2) made.indices.push_back(static_cast<uint32_t>(i));
      Warnings warnings;
      const MeshPtr mesh = finish_mesh(std::move(made), warnings);
      for (int turn = 0; turn < 4; ++turn) {
        const glm::vec3 direction = vector();
        float most = -INFINITY;
        for (size_t i = 0; i < count; i += is_indexed ? 2 : 1)
          most = std::max(most, dot(mesh->positions[i], direction));
        EXPECT_EQ(dot(farthest_vertex(*mesh, direction), direction), most) << count;
      }
    }
  }
}

}  // namespace
}  // namespace farframe
