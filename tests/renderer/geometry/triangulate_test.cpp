#include "renderer/geometry/triangulate.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

namespace farframe {
namespace {

using Outline = std::vector<glm::vec3>;

// Counter-clockwise round the origin, each corner at its own distance.
Outline star(std::mt19937& random, int corners, double nearest, double farthest) {
  std::uniform_real_distribution<double> distance(nearest, farthest);
  Outline outline;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    outline.emplace_back(glm::dvec3(std::cos(angle), std::sin(angle), 0) * distance(random));
  }
  return outline;
}

// Square to the polygon, on the side from which it runs counter-clockwise, and as long as it is large.
glm::dvec3 area_of(const Outline& outline) {
  glm::dvec3 area(0);
  for (size_t i = 0; i < outline.size(); ++i)
    area += cross(glm::dvec3(outline[i]), glm::dvec3(outline[(i + 1) % outline.size()])) / 2.0;
  return area;
}

Buffer<uint32_t> fill(const Outline& outline) {
  std::vector<uint32_t> order(outline.size());
  std::iota(order.begin(), order.end(), 0);
  Buffer<uint32_t> triangles;
  triangulate(outline, order, triangles);
  return triangles;
}

// A triangle that strays outside must be cancelled by one that is wound backwards, so the unsigned areas give it away.
void expect_filled(const Outline& outline) {
  const Buffer<uint32_t> triangles = fill(outline);
  ASSERT_EQ(triangles.size(), 3 * (outline.size() - 2));
  const glm::dvec3 area = area_of(outline);
  double forwards = 0, backwards = 0;
  for (size_t i = 0; i < triangles.size(); i += 3) {
    const Outline triangle{outline.at(triangles[i]), outline.at(triangles[i + 1]), outline.at(triangles[i + 2])};
    const double share = dot(area_of(triangle), area) / dot(area, area);
    (share > 0 ? forwards : backwards) += share;
  }
  EXPECT_NEAR(forwards, 1, 1e-5);
  EXPECT_NEAR(backwards, 0, 1e-5);
}

TEST(Triangulate, StarsKeepTheirAreaAndWindingInAnyPlane) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    Outline outline = star(random, 3 + seed, 0.1, 1);
    const glm::dvec4 turn{normal(random), normal(random), normal(random), normal(random)};
    for (glm::vec3& corner : outline) corner = transform_point(rotation_matrix(normalize(turn)), corner);
    expect_filled(outline);
  }
}

TEST(Triangulate, KeyholesLeaveTheirHoleOpen) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Outline outline = star(random, 6 + seed % 70, 2, 4);
    const Outline hole = star(random, 3 + seed % 41, 0.3, 1);
    outline.insert(outline.end(), {outline[0], hole[0]});
    outline.insert(outline.end(), hole.rbegin(), hole.rend());
    if (seed % 2 == 1) std::ranges::reverse(outline);
    expect_filled(outline);
  }
}

TEST(Triangulate, CornersMayRepeatOrLieInALine) {
  expect_filled({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {2, 0, 0}, {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}, {0, 1, 0}});
}

TEST(Triangulate, FillsAHundredThousandCorners) {
  std::mt19937 random(1);
  expect_filled(star(random, 100'000, 0.999, 1));
}

TEST(Triangulate, AnOutlineThatCrossesItselfStillGetsItsTriangles) {
  std::mt19937 random(2);
  Outline outline = star(random, 500, 0.1, 1);
  std::ranges::shuffle(outline, random);
  const Buffer<uint32_t> triangles = fill(outline);
  EXPECT_EQ(triangles.size(), 3 * 498);
  EXPECT_LT(std::ranges::max(triangles), 500);
}

}  // namespace
}  // namespace farframe
