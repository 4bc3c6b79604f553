#include "renderer/scene/mesh.h"

#include <cmath>

#include <gmock/gmock.h>

namespace farframe {
namespace {

TEST(FinishMesh, KeepsOnlyTheEdgesBetweenTwoFiniteVertices) {
  Warnings warnings;
  const MeshPtr mesh = finish_mesh({.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {NAN, 0, 0}},
                                    .indices = {0, 1, 2},
                                    .edges = {0, 1, 1, 4, 3, 0, 2, 0, 1}},
                                   warnings);
  EXPECT_THAT(mesh->edges, ::testing::ElementsAre(0, 1, 2, 0));
}

}  // namespace
}  // namespace farframe
