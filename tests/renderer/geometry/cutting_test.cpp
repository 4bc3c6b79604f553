#include <algorithm>
#include <numbers>
#include <random>

#include <gtest/gtest.h>

#include "renderer/geometry/cutting/cross_section.h"
#include "renderer/geometry/cutting/subtract.h"
#include "renderer/geometry/measure/part_measures.h"
#include "renderer/geometry/shapes.h"
#include "renderer/geometry/topology.h"

namespace farframe {
namespace {

using Soup = std::vector<glm::dvec3>;  // Three corners to a triangle, as an STL has them.

Soup box(const glm::dvec3& low, const glm::dvec3& high) {
  Soup soup;
  for (const int corner :
       {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3})
    soup.push_back(mix(low, high, glm::bvec3(corner & 4, corner & 2, corner & 1)));
  return soup;
}

// Along Z, around the origin.
Soup prism(int sides, double radius, double bottom, double top) {
  Soup soup;
  for (int i = 0; i < sides; ++i) {
    const auto at = [&](int side, double z) {
      const double angle = 2 * std::numbers::pi * (side % sides) / sides;
      return glm::dvec3(radius * std::cos(angle), radius * std::sin(angle), z);
    };
    const glm::dvec3 a = at(i, bottom), b = at(i + 1, bottom), c = at(i + 1, top), d = at(i, top);
    soup.insert(soup.end(), {a, b, c, a, c, d, {0, 0, bottom}, b, a, {0, 0, top}, d, c});
  }
  return soup;
}

double polygon_area(int sides, double radius) {
  return sides * radius * radius * std::sin(2 * std::numbers::pi / sides) / 2;
}

Soup inside_out(Soup soup) {
  std::ranges::reverse(soup);
  return soup;
}

Soup moved(Soup soup, const glm::dmat4& transform) {
  for (glm::dvec3& corner : soup) corner = transform_point(transform, corner);
  return soup;
}

Soup operator+(Soup one, const Soup& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

MeshPtr mesh_of(const Soup& soup) {
  Mesh mesh;
  set_positions(mesh, soup);
  Warnings warnings;
  return finish_mesh(std::move(mesh), warnings);
}

CrossSection cut(const std::vector<MeshPtr>& solid, const glm::dvec4& plane) {
  std::vector<SolidPiece> pieces;
  for (uint32_t i = 0; i < solid.size(); ++i) pieces.push_back({solid[i], i});
  return cut_solid(pieces, Closure(solid), plane * translation_matrix(solid[0]->origin));
}

double area_of(const Cap& cap) {
  double area = 0;
  for (size_t i = 0; i < cap.surface->corner_count(); i += 3)
    area += turn(cap.surface->position_at(i), cap.surface->position_at(i + 1), cap.surface->position_at(i + 2)) / 2;
  return area;
}

double cap_area(const Soup& soup, const glm::dvec4& plane = {0, 0, 1, 0}) {
  double area = 0;
  for (const Cap& cap : cut({mesh_of(soup)}, plane).caps) area += area_of(cap);
  return area;
}

TEST(Fill, CoversEachPlaceOnceThatTheRuleFills) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> anywhere(0, 6);
  for (int round = 0; round < 300; ++round) {
    // On a grid, many corners coincide and many sides are level or overlap.
    const auto corner = [&] {
      const glm::dvec2 point{anywhere(random), anywhere(random)};
      return round % 3 == 0 ? point : round % 3 == 1 ? glm::round(point) : glm::round(point) + point * 1e-15;
    };
    std::vector<Segment> segments;
    for (const uint32_t layer : {0u, 0u, FillRule::holes}) {
      std::vector<glm::dvec2> corners(3 + random() % 8);
      std::ranges::generate(corners, corner);
      for (size_t i = 0; i < corners.size(); ++i)
        segments.push_back({corners[i], corners[(i + 1) % corners.size()], layer});
    }
    std::ranges::shuffle(segments, random);
    const bool is_even_odd = round % 2 == 0;
    int64_t steps = 1'000'000;
    const Filling filling = fill_outlines(segments, {.is_even_odd = is_even_odd}, steps).value();
    for (int sample = 0; sample < 40; ++sample) {
      const glm::dvec2 place{anywhere(random), anywhere(random)};
      double angles[2] = {};
      for (const auto& [from, to, layer] : segments)
        angles[layer != 0] += std::atan2(turn(place, from, to), dot(from - place, to - place));
      const auto is_in = [&](double angle) {
        const auto winding = std::lround(angle / 2 / std::numbers::pi);
        return (is_even_odd ? winding % 2 : winding) != 0;
      };
      int covers = 0;
      for (size_t i = 0; i < filling.triangles.size(); i += 3) {
        const auto side = [&](int a, int b) {
          return turn(filling.points[filling.triangles[i + a]], filling.points[filling.triangles[i + b]], place) > 0;
        };
        covers += side(0, 1) && side(1, 2) && side(2, 0);
      }
      ASSERT_EQ(covers, is_in(angles[0]) && !is_in(angles[1])) << "round " << round;
    }
  }
}

TEST(Fill, GivesUpWhenItsStepsRunOut) {
  std::vector<Segment> star;
  const auto tip = [](int i) { return glm::dvec2(std::cos(i * 3.14), std::sin(i * 3.14)); };
  for (int i = 0; i < 2000; ++i) star.push_back({tip(i), tip((i + 1) % 2000)});
  int64_t steps = 100'000;
  EXPECT_FALSE(fill_outlines(star, {}, steps));
}

TEST(CrossSection, CapsHolesCavitiesAndOverlaps) {
  const Soup cube = box({-2, -2, -2}, {2, 2, 2}), cavity = inside_out(box({-1, -1, -1}, {1, 1, 1}));
  EXPECT_NEAR(cap_area(cube), 16, 1e-5);
  EXPECT_NEAR(cap_area(inside_out(cube)), 16, 1e-5);
  EXPECT_NEAR(cap_area(cube + cavity), 12, 1e-5);
  EXPECT_NEAR(cap_area(inside_out(cube + cavity)), 12, 1e-5);
  EXPECT_NEAR(cap_area(cube + cavity + box({-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5})), 13, 1e-5);
  EXPECT_NEAR(cap_area(cube + box({1, 1, -1}, {3, 3, 1})), 19, 1e-5);
  EXPECT_NEAR(cap_area(cube + box({2, -2, -2}, {6, 2, 2})), 32, 1e-5);
  EXPECT_NEAR(cap_area(cube + cube), 16, 1e-5);
  EXPECT_NEAR(cap_area(cube + inside_out(box({3, -2, -2}, {7, 2, 2}))), 32, 1e-5);
  EXPECT_NEAR(cap_area(prism(500, 2, -1, 1) + inside_out(prism(300, 1.9, -0.5, 0.5))),
              polygon_area(500, 2) - polygon_area(300, 1.9), 1e-5);
  EXPECT_NEAR(cap_area(moved(cube, translation_matrix({1e7, 0, 1e7})), {0, 0, 1, -1e7}), 16, 1e-5);
}

TEST(CrossSection, PassesThroughCornersAndAlongEdgesAndFaces) {
  const Soup cube = box({0, 0, 0}, {1, 1, 1});
  EXPECT_NEAR(cap_area(cube, {1, 1, 1, -1}), std::sqrt(3) / 2, 1e-6);
  EXPECT_NEAR(cap_area(cube, {1, 1, 1, -1.5}), 3 * std::sqrt(3) / 4, 1e-6);
  EXPECT_NEAR(cap_area(cube, {1, -1, 0, 0}), std::sqrt(2), 1e-6);
  EXPECT_NEAR(cap_area(cube, {0, 0, 1, -1}), 1, 1e-6);
  EXPECT_EQ(cap_area(cube, {0, 0, 1, 0}), 0);
  EXPECT_EQ(cap_area(cube, {1, 1, 1, -3}), 0);
  EXPECT_TRUE(has_face_on({{SolidPiece{mesh_of(cube), 0}}}, {0, 0, 1, -1}, 1e-6));
  EXPECT_FALSE(has_face_on({{SolidPiece{mesh_of(cube), 0}}}, {1, -1, 0, 0}, 1e-6));
}

TEST(CrossSection, BridgesCracksAndIgnoresWinding) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> crack(-1e-4, 1e-4);
  const Soup pipe = prism(64, 2, -1, 1) + inside_out(prism(64, 1, -0.5, 0.5));
  const double area = polygon_area(64, 2) - polygon_area(64, 1);
  Soup cracked = pipe;
  for (glm::dvec3& corner : cracked) corner += glm::dvec3{crack(random), crack(random), crack(random)};
  EXPECT_NEAR(cap_area(cracked), area, 2e-3);
  for (const unsigned one_in : {2, 3, 40}) {
    Soup mixed = pipe;
    for (size_t i = 0; i < mixed.size(); i += 3) {
      if (random() % one_in == 0) std::swap(mixed[i], mixed[i + 1]);
    }
    EXPECT_NEAR(cap_area(mixed), area, 1e-5) << one_in;
  }
}

TEST(CrossSection, LeavesOpenShellsUncapped) {
  const Soup cube = box({-1, -1, -1}, {1, 1, 1});
  const Soup tube(cube.begin(), cube.begin() + 24), cup(cube.begin(), cube.begin() + 30);
  EXPECT_EQ(cap_area(tube), 0);
  EXPECT_EQ(cap_area(cup), 0);
  EXPECT_EQ(cap_area(cup + inside_out(cup)), 0);
  EXPECT_NEAR(cap_area(tube + box({2, 0, -1}, {3, 1, 1})), 1, 1e-6);
}

TEST(CrossSection, GivesEachCapToTheMeshAroundIt) {
  const Soup cube = box({-2, -2, -2}, {2, 2, 2});
  const CrossSection section =
      cut({mesh_of({cube.begin(), cube.begin() + 6}), mesh_of({cube.begin() + 6, cube.end()}),
           mesh_of(inside_out(box({-1, -1, -1}, {1, 1, 1}))), mesh_of(box({2, -2, -2}, {3, 2, 2}))},
          {0, 0, 1, 0});
  ASSERT_EQ(section.caps.size(), 2);
  EXPECT_EQ(section.caps[0].source, 1);
  EXPECT_NEAR(area_of(section.caps[0]), 12, 1e-5);
  EXPECT_EQ(section.caps[1].source, 3);
  EXPECT_NEAR(area_of(section.caps[1]), 4, 1e-5);
}

TEST(CrossSection, RulesLinesOnlyOverTheCap) {
  const Cap cap =
      cut({mesh_of(box({-2, -2, -2}, {2, 2, 2}) + inside_out(box({-1, -1, -1}, {1, 1, 1})))}, {0, 0, 1, 0}).caps.at(0);
  const MeshPtr lines = rule_lines(cap, {60, 80, 0.3}, -1000, 1000);
  double length = 0;
  for (size_t i = 0; i < lines->corner_count(); i += 2)
    length += distance(lines->positions[i], lines->positions[i + 1]);
  EXPECT_NEAR(length / 100, 12, 0.02);
}

// What is left of a solid, as a user is told it.
Measures subtracted(const Soup& solid, const std::vector<Soup>& holes, const glm::dmat4& turned = glm::dmat4(1)) {
  std::vector<Node> nodes;
  for (const Soup& hole : holes) nodes.push_back({.parts = {{mesh_of(moved(hole, turned))}}});
  std::vector<std::vector<Instance>> instances;
  for (const Node& node : nodes) instances.push_back(flatten(node));
  CuttingBudget budget;
  const std::vector<Part> parts{{mesh_of(moved(solid, turned))}};
  const Subtraction result = subtract(parts, instances, glm::dmat4(1), nullptr, budget);
  EXPECT_TRUE(result.outcome == Subtraction::Outcome::cut || result.outcome == Subtraction::Outcome::untouched);
  return measure_parts({.parts = result.outcome == Subtraction::Outcome::cut ? result.parts : parts,
                        .measures = result.measures})[0]
      .measures;
}

TEST(Subtract, BoresSplitsHollowsAndErases) {
  const Soup block = box({-5, -5, 0}, {5, 5, 4});
  const double bore = polygon_area(90, 2);
  for (const glm::dmat4& turned : {glm::dmat4(1), translation_matrix({120, 90, 3}) * rotation_matrix({1, 2, 3, 4})}) {
    const auto expect = [&](const Soup& solid, const std::vector<Soup>& holes, double volume, size_t shells) {
      const Measures measures = subtracted(solid, holes, turned);
      EXPECT_NEAR(measures.volume.value_or(-1), volume, 0.01) << measures.no_volume_reason;
      EXPECT_EQ(measures.shells, shells) << volume;
    };
    expect(block, {prism(90, 2, -1, 5)}, 400 - 4 * bore, 1);
    expect(block, {prism(90, 2, 0, 4)}, 400 - 4 * bore, 1);
    expect(inside_out(block), {inside_out(prism(90, 2, 1, 4))}, 400 - 3 * bore, 1);
    expect(block, {prism(90, 2, 1, 3)}, 400 - 2 * bore, 2);
    expect(block, {prism(90, 2, 4, 6)}, 400, 1);
    expect(block, {prism(90, 2, 1, 5), prism(90, 2, 1, 5)}, 400 - 3 * bore, 1);
    expect(block, {prism(90, 2, 1, 5) + prism(40, 1, 2, 6)}, 400 - 3 * bore, 1);
    expect(block, {box({-1, -5, 0}, {1, 5, 4})}, 320, 2);
    EXPECT_EQ(subtracted(block, {block}, turned).triangles, 0);
  }
}

TEST(Subtract, AgreesWithCountingCells) {
  std::mt19937 random(3);
  for (int round = 0; round < 120; ++round) {
    constexpr int side = 4;
    std::vector<Box<double>> boxes(1 + round % 4);
    std::vector<Soup> holes;
    for (Box<double>& hole : boxes) {
      hole.min = glm::dvec3{random() % 5, random() % 5, random() % 5} - 1.0;
      hole.max = hole.min + glm::dvec3{random() % 3, random() % 3, random() % 3} + 1.0;
      holes.push_back(box(hole.min, hole.max));
    }
    const auto is_solid = [&](const glm::dvec3& point) {
      return clamp(point, 0.0, 1.0 * side) == point &&
             std::ranges::none_of(boxes, [&](const auto& hole) { return clamp(point, hole.min, hole.max) == point; });
    };
    int volume = 0, area = 0;
    for (int cell = 0; cell < side * side * side; ++cell) {
      const glm::dvec3 middle = glm::dvec3(cell % side, cell / side % side, cell / side / side) + 0.5;
      volume += is_solid(middle);
      for (int i = 0; i < 6 && is_solid(middle); ++i) area += !is_solid(middle + glm::dmat3(i % 2 ? 1 : -1)[i / 2]);
    }
    const glm::dmat4 turned = round % 8 < 4 ? glm::dmat4(1) : rotation_matrix({1, round, 3, 40});
    const Measures measures = subtracted(box(glm::dvec3(0), glm::dvec3(side)), holes, turned);
    EXPECT_NEAR(measures.area, area, 1e-3) << "round " << round;
    EXPECT_NEAR(measures.volume.value_or(-1), volume, 1e-3) << "round " << round << ": " << measures.no_volume_reason;
  }
}

TEST(Subtract, TakesTheLensWhereTwoBallsMeet) {
  const Mesh shape = make_shape(Shape::sphere);
  Soup ball;
  for (const uint32_t vertex : all_indices(shape)) ball.push_back(2.f * shape.positions[vertex]);
  for (const double apart : {0.3, 1.0, 1.7}) {
    const glm::dmat4 placed = translation_matrix(glm::dvec3(0.6, 0, 0.8) * apart) * rotation_matrix({1, 2, apart, 1});
    const double lens = std::numbers::pi * (4 + apart) * (2 - apart) * (2 - apart) / 12;
    const Measures measures = subtracted(ball, {moved(ball, placed)});
    EXPECT_NEAR(measures.volume.value_or(-1), 4 * std::numbers::pi / 3 - lens, 0.03) << measures.no_volume_reason;
  }
}

TEST(Subtract, RefusesOpenMeshesAndWorkPastItsBudget) {
  const Soup cube = box({0, 0, 0}, {2, 2, 2});
  const auto outcome = [](const Soup& solid, const Soup& hole, CuttingBudget budget) {
    const Node node{.parts = {{mesh_of(hole)}}};
    return subtract({{Part{mesh_of(solid)}}}, {{flatten(node)}}, translation_matrix({1, 1, 1}), nullptr, budget)
        .outcome;
  };
  const Soup open(cube.begin() + 3, cube.end());
  EXPECT_EQ(outcome(cube, cube, {}), Subtraction::Outcome::cut);
  EXPECT_EQ(outcome(open, cube, {}), Subtraction::Outcome::open);
  EXPECT_EQ(outcome(cube, open, {}), Subtraction::Outcome::open);
  EXPECT_EQ(outcome(cube, cube, {.triangles = 23}), Subtraction::Outcome::too_intricate);
}

}  // namespace
}  // namespace farframe
