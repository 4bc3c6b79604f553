#include <random>

#include "tests/renderer/import/parts.h"

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

const std::string triangle = "v 0 0 0\nv 1.5 0 0\nv 0 2 0\n";
const Corners triangle_corners = {{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}};

TEST(Obj, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& file : {
           triangle + "f 1 2 3",
           triangle + "f -3 -2 -1 # a comment\n",
           "f 1 2 3\n" + triangle,
           triangle + "f 1 \\\n 2\\\r\n 3\n",
           triangle + "vt 0 0\nvn 0 0 1\nf 1/1/1 2//1 3/1\n",
           triangle + "f 1// 2// 3//\n",
           "# saved in C:\\models\\\n" + triangle + "f 1 2 3",
           std::string("v 0 0 0 # in C:\\models\\\nv 1.5 0 0\nv 0 2 0\nf 1 2 3"),
           std::string("v 0 0 0\n\\\nv 1.5 0 0\nv 0 2 0\nf 1 2 3"),
           "s\\\nv 9 9 9\n" + triangle + "f 1 2 3",
           std::string("\xEF\xBB\xBFV 0 0 0\rV\t1,5 0 0 1\r  V 0 2e0 0\rF 1 2 3\r"),
           std::string("v 0.0, 0.0, 0.0\r\nv 1.5, 0.0, 0.0\r\nv 0.0, 2.0, 0.0\r\nf 1 2 3\r\n"),
       }) {
    const Model model = import(file);
    EXPECT_EQ(corners_of(model), triangle_corners) << file;
    EXPECT_EQ(warnings_of(model), "") << file;
  }
}

// Vertices are counted in one pass and stored in another. A point too many or too few would be memory that is not ours.
TEST(Obj, BothPassesMeetTheSameVerticesWhereverABackslashStands) {
  const std::string file = "v 1 1 1 #c\no n\ns\nv 1 1 1\n\nv 1 1 1\nv 1 1 1\n";
  for (size_t place = file.find(' '); place < file.size(); ++place) {
    for (const char* mark : {"\\", " \\", "\\\n", "\\ \r\n"}) {
      const std::string marked = std::string(file).insert(place, mark);
      try {
        EXPECT_THAT(corners_of(import(marked)), ::testing::Each(glm::dvec3(1))) << marked;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("expected a number")) << marked;
      }
    }
  }
}

TEST(Obj, ANoBreakSpaceIsNamedAndNeverCostsAVertex) {
  for (const char* line : {"v\u00A01 1 1\n", "\u00A0\u00A0v 1 1 1\n", "v 1\u00A01 1\n"}) {
    EXPECT_THAT([&] { import(triangle + line + "f 1 2 3"); }, refused(ErrorCode::invalid_model, "no-break space"));
  }
  EXPECT_EQ(corners_of(import("#\u00A0a\n\u00A0\no a\u00A0b\n" + triangle + "f 1 2 3")), triangle_corners);
}

TEST(Obj, ALargeFileWithRelativeIndicesReadsBack) {
  std::mt19937 random(2);
  Corners corners(60000);
  std::string file;
  for (size_t i = 0; i < corners.size(); ++i) {
    corners[i] = glm::dvec3(random() % 999, random() % 999, random() % 999) / 8.0;
    file += fmt::format("v {} \\\n{} {}\n", corners[i].x, corners[i].y, corners[i].z);
    if (i % 3 == 2) file += random() % 2 ? "f -3 -2 -1\n" : fmt::format("f {} {} {}\n", i - 1, i, i + 1);
  }
  EXPECT_EQ(corners_of(import(file)), corners);
}

TEST(Obj, AConcaveFaceKeepsItsArea) {
  EXPECT_EQ(area_of(import("v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6")), 3);
  EXPECT_EQ(area_of(import("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4")), 4);
}

TEST(Obj, MapCoordinatesKeepTheirDetail) {
  const Model model = import("v 350000.001 5000000 0\nv 350000.011 5000000 0\nv 350000.001 5000000.02 0\nf 1 2 3");
  EXPECT_NEAR(area_of(model), 0.01 * 0.02 / 2, 1e-9);
}

TEST(Obj, CornersTakeTheirOwnUvsAndNormals) {
  const Model model = import(triangle + "vt 0.25 0.5\nvt 1 1\nvn 0 0 1\nvn 0 1 1\nf 1/2/1 2/1/2 3/1/1");
  const Mesh& mesh = first_mesh(model);
  EXPECT_EQ(mesh.uvs[0][mesh.vertex_at(1)], glm::vec2(0.25, 0.5));
  EXPECT_EQ(mesh.normals[mesh.vertex_at(1)], glm::vec3(0, 1, 1));
}

TEST(Obj, RandomCornersKeepTheirUvsAndNormalsInEveryObject) {
  std::mt19937 random(4);
  constexpr uint32_t pool = 3000;
  std::string file;
  for (uint32_t i = 1; i <= pool; ++i) file += fmt::format("v {0} 0 0\nvt {0} 0\nvn {0} 0 0\n", i);
  std::vector<glm::vec3> expected, found;
  // The first object covers the end of the pool densely, and the second all of it thinly.
  for (const auto& [faces, first] : {std::pair{20000, 1000u}, {20, 1u}}) {
    file += fmt::format("o {}\n", faces);
    for (int i = 0; i < 3 * faces; ++i) {
      const uint32_t position = first + random() % (pool - first);
      const uint32_t uv = random() % 4 == 0 ? 1 + random() % pool : position, normal = i < 50 ? 0 : 1 + random() % 2;
      file += fmt::format("{} {}/{}/{}{}", i % 3 == 0 ? "f" : "", position, uv, normal ? std::to_string(normal) : "",
                          i % 3 == 2 ? "\n" : "");
      expected.emplace_back(position, uv, normal);
    }
  }
  const Model model = import(file);
  for (const Instance& instance : flatten(*model.root)) {
    const Mesh& mesh = *instance.part->mesh;
    for (const uint32_t i : mesh.indices)
      found.emplace_back(mesh.positions[i].x, mesh.uvs[0].at(i).x, mesh.normals.at(i).x);
  }
  EXPECT_TRUE(found == expected);
}

TEST(Obj, VertexColoursAreSrgbOnEitherScale) {
  for (const std::string color : {" 1 0.2 0\n", " 255 51 0\n"}) {
    const Model model = import("v 0 0 0" + color + "v 1 0 0" + color + "v 0 1 0" + color + "f 1 2 3");
    EXPECT_NEAR(first_mesh(model).colors[0].g, 0.0331, 1e-4);
  }
}

TEST(Obj, LinesPointsAndBareVerticesAreKept) {
  EXPECT_EQ(corners_of(import(triangle + "l 1 2 3")), (Corners{{0, 0, 0}, {1.5, 0, 0}, {1.5, 0, 0}, {0, 2, 0}}));
  EXPECT_EQ(corners_of(import(triangle + "p 3")), (Corners{{0, 2, 0}}));
  EXPECT_EQ(first_mesh(import(triangle)).primitive, Primitive::points);
}

TEST(Obj, NormalsThatDoNotFitTheirFacesAreReplacedWithAWarning) {
  for (const std::string normal : {"1 0 0", "0 0 0", "nan 0 0"}) {
    const Model model = import(triangle + "vn " + normal + "\nf 1//1 2//1 3//1");
    EXPECT_TRUE(first_mesh(model).normals.empty()) << normal;
    EXPECT_THAT(warnings_of(model), HasSubstr("replaced normals")) << normal;
  }
  EXPECT_EQ(warnings_of(import(triangle + "vn 0.5 0 -1\nf 1//1 2//1 3//1")), "");
}

TEST(Obj, MissingNormalsAreAWarning) {
  EXPECT_THAT(warnings_of(import(triangle + "f 1//1 2//2 3//3")), HasSubstr("normals"));
}

TEST(Obj, ErrorsNameTheLineAndTheValue) {
  EXPECT_THAT([] { import(triangle + "f 1 2 99"); }, refused(ErrorCode::invalid_model, "line 4: \"99\""));
  EXPECT_THAT([] { import(triangle + "f 0 1 2"); }, refused(ErrorCode::invalid_model, "numbered from 1"));
  EXPECT_THAT([] { import("v 0 0 0\r\nv 1 x 0\r\n"); }, refused(ErrorCode::invalid_model, "line 2"));
}

TEST(Obj, EveryTruncationIsHandled) {
  expect_every_truncation_is_handled(triangle + "vt 0 0\nvn 0 0 1\no a\nusemtl b\nf 1/1/1 2/1/1 \\\n3/1/1\nl 1 2\n");
}

}  // namespace
}  // namespace farframe::test
