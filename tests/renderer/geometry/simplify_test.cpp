#include "renderer/geometry/simplify.h"

#include <cmath>

#include <gtest/gtest.h>

namespace farframe {
namespace {

constexpr uint32_t side = 128;

float height_at(float x, float y) {
  return 4 * std::sin(x / 20) * std::cos(y / 20);
}

Mesh hills() {
  Mesh mesh;
  for (uint32_t y = 0; y <= side; ++y) {
    for (uint32_t x = 0; x <= side; ++x) {
      mesh.positions.emplace_back(x, y, height_at(x, y));
      const uint32_t here = y * (side + 1) + x, above = here + side + 1;
      if (x < side && y < side)
        mesh.indices.insert(mesh.indices.end(), {here, here + 1, above, here + 1, above + 1, above});
    }
  }
  return mesh;
}

std::vector<DetailPiece> simplify(Mesh mesh, std::span<const DetailPiece> earlier = {}) {
  Warnings warnings;
  return simplify_in_pieces(*finish_mesh(std::move(mesh), warnings), earlier, [] { return false; });
}

TEST(Simplify, PiecesHoldEveryTriangleAndLevelsStayWithinTheirError) {
  size_t triangles = 0;
  for (const DetailPiece& piece : simplify(hills())) {
    triangles += piece.levels[0].mesh->primitive_count();
    EXPECT_LT(piece.levels.back().mesh->primitive_count(), 50u);
    for (const auto& [mesh, error] : std::span(piece.levels).subspan(1)) {
      for (size_t first = 0; first < mesh->corner_count(); first += 3) {
        const glm::vec3 middle =
            (mesh->position_at(first) + mesh->position_at(first + 1) + mesh->position_at(first + 2)) / 3.f;
        ASSERT_LE(std::abs(middle.z - height_at(middle.x, middle.y)), error);
      }
    }
  }
  EXPECT_EQ(triangles, 2u * side * side);
}

TEST(Simplify, AnEditRedoesOnlyThePieceThatItTouches) {
  const auto before = simplify(hills());
  Mesh edited = hills();
  edited.positions[0].z = 50;
  const auto after = simplify(edited, before);
  ASSERT_EQ(after.size(), 4u);
  size_t redone = 0;
  for (size_t i = 0; i < after.size(); ++i) {
    const bool is_new = after[i].levels[0].mesh != before[i].levels[0].mesh;
    EXPECT_EQ(is_new, after[i].bounds.max.z == 50);
    redone += is_new;
  }
  EXPECT_EQ(redone, 1u);
}

}  // namespace
}  // namespace farframe
