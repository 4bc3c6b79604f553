#include "renderer/geometry/stroke_levels.h"

#include <algorithm>
#include <random>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "base/background_cache.h"
#include "renderer/geometry/topology.h"

namespace farframe {
namespace {

MeshPtr finished(Mesh mesh) {
  Warnings warnings;
  return finish_mesh(std::move(mesh), warnings);
}

bool never() {
  return false;
}

Mesh shuffled_sheet(int count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> between(0, 1);
  Mesh mesh{.primitive = Primitive::points, .positions = {{0, 0, 0}, {1, 1, 1}}};
  for (int i = 2; i < count; ++i) {
    const float x = between(random), y = between(random);
    mesh.positions.emplace_back(x, y, x * y);
  }
  return mesh;
}

TEST(CloudLevels, KeepAPointInEveryOccupiedCellAndFewMore) {
  const MeshPtr cloud = finished(shuffled_sheet(20'000));
  const CloudLevels levels = make_cloud_levels(*cloud, never);
  ASSERT_GT(levels.pieces.size(), 2);
  EXPECT_EQ(std::set(levels.vertices.begin(), levels.vertices.end()).size(), 20'000);
  for (const float cells : {8.f, 64.f}) {
    const auto cell_of = [&](const glm::vec3& point) {
      return dot(min(floor(point * cells), cells - 1), glm::vec3(1, 64, 4096));
    };
    std::set<float> occupied;
    std::multiset<float> kept;
    for (const glm::vec3& point : cloud->positions) occupied.insert(cell_of(point));
    for (const CloudLevels::Piece& piece : levels.pieces) {
      for (size_t i = piece.first; i < piece.first + levels.count_for(piece, 1.5f / cells); ++i) {
        ASSERT_EQ(levels.positions[i], cloud->positions[levels.vertices[i]]);
        kept.insert(cell_of(levels.positions[i]));
      }
    }
    EXPECT_TRUE(std::ranges::equal(kept, occupied)) << cells;
  }
}

TEST(ShuffledCloud, IsSortedIntoSmallClustersWithItsColors) {
  Mesh mesh = shuffled_sheet(100'000);
  glm::dvec3 sum(0);
  for (const glm::vec3& point : mesh.positions) {
    mesh.colors.emplace_back(point, 1);
    sum += point;
  }
  const MeshPtr cloud = finished(std::move(mesh));
  EXPECT_TRUE(std::ranges::equal(cloud->positions, cloud->colors, {}, {}, [](const Color& c) { return glm::vec3(c); }));
  for (const glm::vec3& point : cloud->positions) sum -= point;
  EXPECT_LT(length(sum), 1e-6);
  const auto is_small = [](const Box<float>& box) { return box.longest_side() < 0.3f; };
  EXPECT_GT(std::ranges::count_if(cloud->clusters, is_small), cloud->clusters.size() * 3 / 4);
}

Mesh spiral(int points) {
  Mesh mesh;
  for (int i = 0; i < points; ++i) {
    const float turn = static_cast<float>(i) / 100;
    mesh.positions.emplace_back(std::cos(turn), std::sin(turn), turn / 10);
  }
  apply_topology(mesh, Topology::line_strip);
  return mesh;
}

TEST(LineLevels, StayJoinedAndWithinTheirError) {
  const MeshPtr mesh = finished(spiral(500));
  const LineLevels levels = make_line_levels(*mesh, never);
  for (size_t level = 0; level < 5; ++level) {
    uint32_t reached = 0, lines = 0;
    for (const auto& cluster : levels.clusters) {
      const auto [first, count, error] = cluster[level];
      for (size_t line = first; line < first + count; ++line, ++lines) {
        ASSERT_EQ(levels.indices[2 * line], reached);
        const glm::vec3 a = mesh->positions[reached], b = mesh->positions[levels.indices[2 * line + 1]];
        for (; reached < levels.indices[2 * line + 1]; ++reached)
          ASSERT_LE(length(cross(mesh->positions[reached] - a, normalize(b - a))), error + 1e-6f);
      }
    }
    EXPECT_EQ(reached, 499);
    EXPECT_LE(lines, 499 * std::pow(0.4, level));
  }
}

TEST(LineLevels, KeepGapsAndChangesOfColor) {
  Mesh mesh = spiral(150);
  for (int i = 0; i < 150; ++i) mesh.colors.push_back(i == 70 ? Color(1, 0, 0, 1) : Color(1));
  mesh.indices.erase(mesh.indices.begin() + 40, mesh.indices.begin() + 42);
  const LineLevels levels = make_line_levels(*finished(std::move(mesh)), never);
  const LineLevels::Level coarsest = levels.clusters[0].back();
  const auto indices = std::span(levels.indices).subspan(size_t{2} * coarsest.first, size_t{2} * coarsest.count);
  EXPECT_LT(coarsest.count, 25);
  for (const auto& [vertex, uses] : {std::pair(20, 1), {21, 1}, {69, 2}, {70, 2}, {71, 2}})
    EXPECT_EQ(std::ranges::count(indices, vertex), uses) << vertex;
}

TEST(Edges, ThatTrianglesShareAreListedOnceEvenWithNoIndices) {
  constexpr int side = 20;
  Mesh mesh;
  for (int cell = 0; cell < side * side; ++cell) {
    for (const int corner : {0, 1, 3, 0, 3, 2})
      mesh.positions.emplace_back(cell % side + corner % 2, cell / side + corner / 2, cell % 2 == 0 ? 0.f : -0.f);
  }
  const Edges edges = distinct_edges(*finished(std::move(mesh)));
  EXPECT_EQ(edges.indices.size() / 2, 2 * side * (side + 1) + side * side);
  EXPECT_EQ(edges.cluster_ends.back(), edges.indices.size() / 2);
}

TEST(BackgroundCache, GivesAValueOnceItIsMadeAndDropsItWithItsOwner) {
  BackgroundCache<int, int> cache([](const int& owner, const std::function<bool()>& /*is_wasted*/) { return -owner; });
  auto owner = std::make_shared<const int>(7);
  EXPECT_EQ(cache.find_or_start(owner), nullptr);
  while (!cache.find_or_start(owner)) std::this_thread::yield();
  const std::weak_ptr<const int> value = cache.find_or_start(owner);
  EXPECT_EQ(*value.lock(), -7);
  while (owner.use_count() > 1) std::this_thread::yield();
  owner.reset();
  cache.drop_unused();
  EXPECT_TRUE(value.expired());
}

}  // namespace
}  // namespace farframe
