#include <random>

#include "tests/renderer/import/parts.h"

namespace farframe::test {
namespace {

const std::string rows = "0 0 0\n1.5 0 0\n0 2 0\n3 0 1 2\n";
const Corners triangle = {{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}};

// `more` follows each vertex's position.
std::string off(const std::string& keyword, const std::string& more) {
  return fmt::format("{0}\n3 1 0\n0 0 0 {1}\n1.5 0 0 {1}\n0 2 0 {1}\n3 0 1 2\n", keyword, more);
}

TEST(Off, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& file :
       {"OFF\n3 1 0\n" + rows, "OFF 3 1 3\n" + rows, "OFF3 1 0\n" + rows, "off\n3 1\n" + rows, "OFF\n3\n1\n0\n" + rows,
        "# a\nOFF # b\n# c\n3 1 0 # d\n\n" + replaced(rows, "\n", " # e\r\n  # f\r\n"),
        "OFF 3 1 0 " + replaced(rows, "\n", " "), "OFF\r3 1 0\r" + replaced(rows, ".", ","), off("4OFF", "1"),
        off("COFF", "7"), std::string("nOFF\n2\n3 1 0\n0 0\n1.5 0\n0 2\n3 0 1 2 5")}) {
    const Model model = import(file);
    EXPECT_EQ(corners_of(model), triangle) << file;
    EXPECT_TRUE(first_mesh(model).colors.empty()) << file;
    EXPECT_EQ(warnings_of(model), "") << file;
  }
}

TEST(Off, PrefixesAddNormalsColoursAndUvs) {
  const Model model = import(off("STCNOFF", "0 0 1 0 255 0 255 0.25 0.5"));
  EXPECT_EQ(first_mesh(model).normals.at(1), glm::vec3(0, 0, 1));
  EXPECT_EQ(first_mesh(model).colors.at(1), Color(0, 1, 0, 1));
  EXPECT_EQ(first_mesh(model).uvs[0].at(1), glm::vec2(0.25, 0.5));
}

TEST(Off, ColoursAreSrgbOnEitherScale) {
  for (const std::string color : {"255 51 0", "1.0 0.2 0", "1 0.2 0 1", "255 51 0 0"}) {
    for (const std::string& file :
         {off("COFF", color), off("OFF", color), replaced(off("OFF", ""), "1 2\n", "1 2 " + color)}) {
      EXPECT_LT(distance(first_mesh(import(file)).colors.at(0), Color(1, 0.0331, 0, 1)), 1e-4) << file;
    }
  }
}

TEST(Off, AFaceWithoutAColourAmongColouredOnesIsGrey) {
  const Model model = import("OFF\n3 3 0\n" + rows + "3 0 1 2 255 0 0\n3 0 1 2\n");
  const Buffer<Color>& colors = first_mesh(model).colors;
  EXPECT_EQ(colors.at(3), Color(1, 0, 0, 1));
  EXPECT_EQ(colors.at(0), colors.at(6));
  EXPECT_GT(colors.at(0).g, 0.5);
}

TEST(Off, AConcaveFaceKeepsItsArea) {
  EXPECT_EQ(area_of(import("OFF\n6 1 0\n2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n6 0 1 2 3 4 5")), 3);
}

TEST(Off, ALargeRandomMeshReadsBack) {
  std::mt19937 random(3);
  Corners vertices(20000), corners;
  std::string file = "OFF\n20000 30000 0\n";
  for (glm::dvec3& vertex : vertices) {
    vertex = glm::dvec3(random() % 999, random() % 999, random() % 999) / 8.0;
    file += fmt::format("{} {} {}\n", vertex.x, vertex.y, vertex.z);
  }
  for (size_t i = 0; i < 90000; ++i) {
    const size_t index = random() % vertices.size();
    corners.push_back(vertices[index]);
    file += fmt::format("{} {}", i % 3 == 0 ? "\n3" : "", index);
  }
  EXPECT_TRUE(corners_of(import(file)) == corners);
}

TEST(Off, WhatCannotBeDrawnIsRefusedWithItsCause) {
  EXPECT_THAT([] { import("OFF\n4000000000 1 0\n" + rows); }, refused(ErrorCode::invalid_model, "cut short"));
  EXPECT_THAT([] { import("OFF\n3 1 0\n" + replaced(rows, "1.5", "x")); }, refused(ErrorCode::invalid_model, "line 4"));
  EXPECT_THAT([] { import("OFF BINARY\n"); }, refused(ErrorCode::unknown_format, "binary OFF"));
  EXPECT_THAT([] { import("Off the record"); }, refused(ErrorCode::unknown_format));
}

TEST(Off, EveryTruncationIsHandled) {
  expect_every_truncation_is_handled(off("# a\nSTCNOFF", "0 0 1 0 255 0 255 0.25 0.5"));
}

}  // namespace
}  // namespace farframe::test
