#include "renderer/geometry/simplify.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "renderer/geometry/submeshes.h"

namespace farframe {
namespace {

float height_at(const glm::vec3& point) {
  return 4 * std::sin(point.x / 20) * std::cos(point.y / 20);
}

// Flat, with vertices one unit apart.
Mesh grid(uint32_t side) {
  Mesh mesh;
  for (uint32_t y = 0; y <= side; ++y) {
    for (uint32_t x = 0; x <= side; ++x) {
      mesh.positions.emplace_back(x, y, 0);
      const uint32_t here = y * (side + 1) + x, above = here + side + 1;
      if (x < side && y < side)
        mesh.indices.insert(mesh.indices.end(), {here, here + 1, above, here + 1, above + 1, above});
    }
  }
  return mesh;
}

Mesh hills(uint32_t side) {
  Mesh mesh = grid(side);
  for (glm::vec3& point : mesh.positions) point.z = height_at(point);
  return mesh;
}

DetailPiecePtr simplify(Mesh mesh, const DetailPiecePtr& earlier = nullptr) {
  Warnings warnings;
  return simplify_in_pieces(*finish_mesh(std::move(mesh), warnings), earlier, [] { return false; });
}

std::vector<DetailLevel> all_levels(const DetailPiece& piece) {
  std::vector<DetailLevel> levels = piece.levels;
  for (const DetailPiecePtr& child : piece.children) std::ranges::copy(all_levels(*child), std::back_inserter(levels));
  return levels;
}

// The coarsest level of the whole mesh that a picture with such pixels may show.
const Mesh& level_for(const DetailPiece& whole, float pixel) {
  return *whole.levels
              .at(std::ranges::upper_bound(whole.levels, pixel, {}, &DetailLevel::error) - whole.levels.begin() - 1)
              .mesh;
}

template <class T>
T at_middle(const Mesh& mesh, const Buffer<T>& values, size_t triangle) {
  const auto corner = [&](size_t i) { return values[mesh.vertex_at(3 * triangle + i)]; };
  return (corner(0) + corner(1) + corner(2)) / 3.f;
}

float area_of(const Mesh& mesh, size_t triangle) {
  const glm::vec3 start = mesh.position_at(3 * triangle);
  return length(cross(mesh.position_at(3 * triangle + 1) - start, mesh.position_at(3 * triangle + 2) - start)) / 2;
}

float area_of(const Mesh& mesh) {
  float sum = 0;
  for (size_t i = 0; i < mesh.primitive_count(); ++i) sum += area_of(mesh, i);
  return sum;
}

// The edges that no triangle runs along the other way, as x and y of both ends.
std::vector<std::array<float, 4>> border_of(std::span<const MeshPtr> meshes) {
  std::map<std::array<float, 4>, int> edges;
  for (const MeshPtr& mesh : meshes) {
    for (size_t i = 0; i < mesh->corner_count(); ++i) {
      const glm::vec3 from = mesh->position_at(i), to = mesh->position_at(i % 3 == 2 ? i - 2 : i + 1);
      ++edges[{from.x, from.y, to.x, to.y}];
      --edges[{to.x, to.y, from.x, from.y}];
    }
  }
  std::vector<std::array<float, 4>> border;
  for (const auto& [edge, count] : edges) {
    if (count > 0) border.push_back(edge);
  }
  return border;
}

TEST(Simplify, PiecesHoldEveryTriangleAndLevelsStayWithinTheirError) {
  const DetailPiecePtr whole = simplify(hills(128));
  size_t triangles = 0;
  for (const DetailPiecePtr& piece : whole->children) triangles += piece->levels[0].mesh->primitive_count();
  EXPECT_EQ(triangles, 2u * 128 * 128);
  EXPECT_LT(level_for(*whole, 1).primitive_count(), triangles / 20);
  for (const auto& [mesh, error] : all_levels(*whole)) {
    for (size_t i = 0; error > 0 && i < mesh->primitive_count(); ++i) {
      const glm::vec3 middle = at_middle(*mesh, mesh->positions, i);
      ASSERT_LE(std::abs(middle.z - height_at(middle)), error);
    }
  }
}

TEST(Simplify, PiecesMeetAtAnyLevelsAndACurvedBorderStays) {
  Mesh mesh = hills(128);
  for (glm::vec3& point : mesh.positions) point.z += (point.x * point.x + point.y * point.y) / 10;
  const std::array original{std::make_shared<const Mesh>(mesh)};
  const DetailPiecePtr whole = simplify(mesh);
  std::vector<MeshPtr> mixed;
  for (const DetailPiecePtr& piece : whole->children) mixed.push_back(piece->levels.at(mixed.size() % 3).mesh);
  EXPECT_EQ(border_of(mixed), border_of(original));
  EXPECT_EQ(border_of({&whole->levels.front().mesh, 1}), border_of(original));
}

TEST(Simplify, MadeNormalsFollowTheOriginalSurfaceAcrossPieces) {
  for (const auto& [mesh, error] : all_levels(*simplify(hills(128)))) {
    for (size_t i = 0; error < 1 && i < mesh->positions.size(); ++i) {
      const glm::vec3 point = mesh->positions[i], x(0.5, 0, 0), y(0, 0.5, 0);
      if (std::min(point.x, point.y) == 0 || std::max(point.x, point.y) == 128) continue;
      const glm::vec3 normal(height_at(point - x) - height_at(point + x), height_at(point - y) - height_at(point + y),
                             1);
      ASSERT_LT(distance(mesh->normals.at(i), normalize(normal)), 0.002);
    }
  }
}

TEST(Simplify, LongTubesAreNotCutIntoSlivers) {
  const Mesh sheet = grid(1);
  Mesh mesh;
  for (int tube = 0; tube < 100; ++tube) {
    for (int side = 0; side < 100; ++side) {
      const auto at = [&](int step, float y, float radius) {
        const float angle = static_cast<float>((side + step) % 100) * 0.062831853f;
        return glm::vec3(tube % 10 * 3 + radius * std::cos(angle), y,
                         (tube - tube % 10) * 0.3f + radius * std::sin(angle));
      };
      for (const uint32_t corner : sheet.indices) mesh.positions.push_back(at(corner % 2, corner < 2 ? 0 : 500, 1));
      mesh.positions.insert(mesh.positions.end(), {at(1, 0, 1), at(0, 0, 1), at(0, 0, 0)});
      mesh.positions.insert(mesh.positions.end(), {at(0, 500, 1), at(1, 500, 1), at(0, 500, 0)});
    }
  }
  const DetailPiecePtr whole = simplify(mesh);
  size_t triangles = 0;
  for (const DetailPiecePtr& quarter : whole->children) triangles += level_for(*quarter, 2).primitive_count();
  EXPECT_LT(triangles, mesh.primitive_count() / 6);
}

TEST(Simplify, AStraightBorderKeepsOnlyItsShape) {
  const MeshPtr coarsest = simplify(grid(40))->levels.back().mesh;
  EXPECT_LE(coarsest->primitive_count(), 12u);
  EXPECT_FLOAT_EQ(area_of(*coarsest), 40 * 40);
}

TEST(Simplify, ColorsOnAFlatMeshStayInPlace) {
  const auto red_at = [](const glm::vec3& point) { return 0.5f + height_at(3.f * point) / 8; };
  Mesh mesh = grid(128);
  for (const glm::vec3& point : mesh.positions) mesh.colors.emplace_back(red_at(point), 0.5, 0.5, 1);
  const DetailPiecePtr whole = simplify(mesh);
  const Mesh& level = level_for(*whole, 1);
  EXPECT_LT(level.primitive_count(), mesh.primitive_count() / 8);
  // A shift of one unit changes red by up to 0.075.
  for (size_t i = 0; i < level.primitive_count(); ++i)
    ASSERT_NEAR(at_middle(level, level.colors, i).r, red_at(at_middle(level, level.positions, i)), 0.1);
}

TEST(Simplify, TexturesStayInPlaceAndNoTriangleSpansTwoCharts) {
  const auto uv_at = [](const glm::vec3& point) {
    return glm::vec2(point.x + height_at(2.f * point), point.y) / 500.f;
  };
  const Mesh flat = grid(128);
  Mesh mesh = pick_vertices(flat, flat.indices);
  for (size_t corner = 0; corner < mesh.corner_count(); ++corner) {
    const bool is_in_disc = distance(at_middle(mesh, mesh.positions, corner / 3), glm::vec3(60, 60, 0)) < 40;
    mesh.uvs[1].push_back(uv_at(mesh.positions[corner]) + glm::vec2(is_in_disc ? 0.5 : 0));
  }
  const DetailPiecePtr whole = simplify(mesh);
  EXPECT_LT(level_for(*whole, 1).primitive_count(), mesh.primitive_count() / 8);
  for (const auto& [level, error] : all_levels(*whole)) {
    for (size_t i = 0; i < level->primitive_count(); ++i) {
      const auto is_in_disc = [&](size_t corner) { return level->uvs[1][level->vertex_at(3 * i + corner)].x > 0.4f; };
      ASSERT_TRUE(is_in_disc(0) == is_in_disc(1) && is_in_disc(1) == is_in_disc(2));
      const glm::vec3 middle = at_middle(*level, level->positions, i);
      const glm::vec2 uv = at_middle(*level, level->uvs[1], i) - glm::vec2(is_in_disc(0) ? 0.5 : 0);
      ASSERT_LE(500 * distance(uv, uv_at(middle)), 1.5f * error + 0.01f);
      const float outside = distance(middle, glm::vec3(60, 60, 0)) - 40;
      ASSERT_LE(is_in_disc(0) ? outside : -outside, error + 0.5f);
    }
  }
}

TEST(Simplify, ANarrowChangeOfNormalDoesNotSpread) {
  Mesh mesh = grid(60);
  for (glm::vec3& point : mesh.positions) {
    mesh.normals.emplace_back(point.x <= 30 ? -0.6 : 0.6, 0, 0.8);
    if (point.x == 31) point.x = 30.01f;
  }
  const DetailPiecePtr whole = simplify(mesh);
  const Mesh& level = level_for(*whole, 1);
  EXPECT_LT(level.primitive_count(), 200u);
  float blended = 0;
  for (size_t i = 0; i < level.primitive_count(); ++i)
    blended += std::abs(at_middle(level, level.normals, i).x) < 0.5f ? area_of(level, i) : 0;
  EXPECT_LT(blended, 60);
}

TEST(Simplify, AWireThinnerThanAPixelKeepsMostOfItsSurface) {
  Mesh mesh = grid(32);
  for (glm::vec3& point : mesh.positions) {
    const float angle = std::fmod(point.x, 32.f) / 32 * 6.2831853f, radius = point.y == 0 || point.y == 32 ? 0 : 0.2f;
    point = {radius * std::cos(angle), 10 * point.y, radius * std::sin(angle)};
  }
  const DetailPiecePtr whole = simplify(mesh);
  EXPECT_LT(level_for(*whole, 1).primitive_count(), mesh.primitive_count() / 4);
  EXPECT_GT(area_of(level_for(*whole, 1)), 0.6 * area_of(mesh));
}

TEST(Simplify, LeavesThinOutWithoutLeavingTheTreeBare) {
  std::mt19937 random(1);
  const auto within = [&](float side) {
    return glm::vec3(random() % 1000, random() % 1000, random() % 1000) * side / 1e3f;
  };
  Mesh mesh;
  for (int leaf = 0; leaf < 5000; ++leaf) {
    const glm::vec3 stalk = within(100);
    for (int corner = 0; corner < 3; ++corner) mesh.positions.push_back(stalk + within(3));
  }
  const DetailPiecePtr whole = simplify(mesh);
  EXPECT_LT(level_for(*whole, 10).primitive_count(), 1000u);
  EXPECT_GT(area_of(level_for(*whole, 10)), 0.6 * area_of(mesh));
}

TEST(Simplify, ARandomMeshGivesEverFewerTrianglesAndGreaterErrors) {
  std::mt19937 random(2);
  for (uint32_t vertices = 3; vertices < 200; vertices += 7) {
    Mesh mesh;
    for (uint32_t i = 0; i < vertices; ++i) {
      mesh.positions.emplace_back(random() % 4, random() % 4, random() % (1 + vertices % 3));
      mesh.uvs[0].emplace_back(random() % 2, i % 11 == 0 ? NAN : 1e30f);
    }
    for (int corner = 0; corner < 900; ++corner) mesh.indices.push_back(random() % vertices);
    DetailLevel last{std::make_shared<const Mesh>(mesh), 0};
    const DetailPiecePtr whole = simplify(mesh);
    for (const DetailLevel& level : whole->levels) {
      EXPECT_LT(level.mesh->primitive_count(), last.mesh->primitive_count());
      EXPECT_GT(level.mesh->primitive_count(), 0u);
      EXPECT_GE(level.error, last.error);
      last = level;
    }
  }
}

TEST(Simplify, AnEditRedoesOnlyThePieceThatItTouches) {
  const DetailPiecePtr before = simplify(hills(128));
  Mesh edited = hills(128);
  edited.positions[0].z = 50;
  const DetailPiecePtr after = simplify(edited, before);
  ASSERT_EQ(after->children.size(), 4u);
  size_t redone = 0;
  for (size_t i = 0; i < 4; ++i) {
    const bool is_new = after->children[i] != before->children[i];
    EXPECT_EQ(is_new, after->children[i]->bounds.max.z == 50);
    redone += is_new;
  }
  EXPECT_EQ(redone, 1u);
  EXPECT_EQ(after->levels.back().mesh->bounds.max.z, 50);
}

}  // namespace
}  // namespace farframe
