#include <random>

#include "tests/renderer/import/parts.h"

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

const std::string xyz = "property float x\nproperty float y\nproperty float z\n";
const std::string rgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
const std::string corner_list = "property list uchar int vertex_indices\n";
const std::string square_header = "element vertex 4\n" + xyz;
const std::string square_rows = "0 0 0\n2.5 0 0\n2.5 1 0\n0 1 0\n";
const Corners square = {{0, 0, 0}, {2.5, 0, 0}, {2.5, 1, 0}, {0, 0, 0}, {2.5, 1, 0}, {0, 1, 0}};

std::string text_ply(const std::string& header, const std::string& rows) {
  return "ply\nformat ascii 1.0\n" + header + "end_header\n" + rows;
}

std::string square_with(const std::string& header, const std::string& rows) {
  return text_ply(square_header + header, square_rows + rows);
}

// Writes numbers of one type in any encoding.
template <class T>
void put(std::string& file, const std::string& encoding, double number) {
  const auto value = static_cast<T>(number);
  std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
  if (encoding == "binary_big_endian") std::ranges::reverse(bytes);
  file += encoding == "ascii" ? fmt::format("{} ", number) : bytes;
}

struct RandomFile {
  std::string bytes;
  Corners corners;
};

// Faces stand before vertices, with properties and an element between that mean nothing to us.
template <class Coordinate, class Index>
RandomFile random_ply(const std::string& encoding, const std::string& coordinate, const std::string& index,
                      size_t faces, bool with_quads) {
  std::mt19937 random(faces);
  Corners vertices;
  RandomFile file;
  std::string face_rows, vertex_rows;
  const std::string row_end = encoding == "ascii" ? "\n" : "";
  for (size_t face = 0; face < faces; ++face) {
    const size_t first = vertices.size(), size = with_quads && random() % 9 == 0 ? 4 : 3;
    const glm::dvec3 corner(random() % 100, random() % 100, random() % 100);
    put<uint8_t>(face_rows, encoding, static_cast<double>(size));
    for (size_t i = 0; i < size; ++i) {
      vertices.push_back(corner + glm::dvec3(i == 1 || i == 2, i >= 2, 0));
      put<Index>(face_rows, encoding, static_cast<double>(first + i));
    }
    const size_t notes = random() % 50 == 0;
    put<int16_t>(face_rows, encoding, static_cast<double>(notes));
    if (notes > 0) put<float>(face_rows, encoding, 0.5);
    face_rows += row_end;
    for (const size_t i : {0, 1, 2}) file.corners.push_back(vertices[first + i]);
    if (size == 4) file.corners.insert(file.corners.end(), {vertices[first], vertices[first + 2], vertices[first + 3]});
  }
  for (const glm::dvec3& vertex : vertices) {
    put<uint8_t>(vertex_rows, encoding, 10);
    for (const int axis : {2, 0, 1}) put<Coordinate>(vertex_rows, encoding, vertex[axis]);
    vertex_rows += row_end;
  }
  file.bytes = fmt::format(
      "ply\nformat {0} 1.0\nelement face {1}\nproperty list uint8 {2} vertex_index\nproperty list short float notes\n"
      "element nothing 4000000000\nelement vertex {3}\nproperty uchar flags\nproperty {4} z\nproperty {4} x\n"
      "property {4} y\nend_header\n{5}{6}",
      encoding, faces, index, vertices.size(), coordinate, face_rows, vertex_rows);
  return file;
}

TEST(Ply, ALongListOfTrianglesMayHaveAnOddFaceAnywhere) {
  const std::string binary = "binary_little_endian";
  constexpr size_t faces = 7000;
  const auto file_with = [&](size_t odd_place, std::initializer_list<int> odd) {
    std::string file =
        fmt::format("ply\nformat {} 1.0\n{}element face {}\n{}end_header\n", binary, square_header, faces, corner_list);
    for (const double coordinate : {0., 0., 0., 2.5, 0., 0., 2.5, 1., 0., 0., 1., 0.})
      put<float>(file, binary, coordinate);
    for (size_t face = 0; face < faces; ++face) {
      const std::vector<int> corners = face == odd_place ? odd : std::vector{0, 1, 2};
      put<uint8_t>(file, binary, static_cast<double>(corners.size()));
      for (const int corner : corners) put<int32_t>(file, binary, corner);
    }
    return file;
  };
  for (const size_t place : {0, 2047, 2048, 5000, 6999}) {
    Corners expected;
    for (size_t face = 0; face < faces; ++face)
      expected.insert(expected.end(), square.begin(), square.begin() + (face == place ? 6 : 3));
    EXPECT_TRUE(corners_of(import(file_with(place, {0, 1, 2, 3}))) == expected) << place;
    for (const int bad : {-1, 4}) {
      EXPECT_THAT(
          [&] {
            import(file_with(place, {0, bad, 2}));
          },
          ::testing::ThrowsMessage<Error>(HasSubstr(fmt::format("face {} names vertex {}", place, bad))));
    }
  }
}

TEST(Ply, RandomMeshesReadBackInEveryEncodingAndType) {
  for (const std::string encoding : {"ascii", "binary_little_endian", "binary_big_endian"}) {
    for (const RandomFile& file : {random_ply<float, int32_t>(encoding, "float32", "int", 12000, false),
                                   random_ply<double, uint32_t>(encoding, "double", "uint", 5000, true),
                                   random_ply<int16_t, uint16_t>(encoding, "short", "ushort", 40, true),
                                   random_ply<int8_t, uint64_t>(encoding, "char", "uint64", 1, false)}) {
      const Model model = import(file.bytes);
      EXPECT_TRUE(corners_of(model) == file.corners) << file.bytes.substr(0, 200);
      EXPECT_EQ(warnings_of(model), "");
    }
  }
}

TEST(Ply, TextReadsTheSameHoweverItWasSaved) {
  const std::string faces = "element face 1\n" + corner_list, clean = square_with(faces, "4 0 1 2 3\n");
  for (const std::string& file : {clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \r"),
                                  replaced(clean, "\n", "\n\n"), "\xEF\xBB\xBF" + clean, replaced(clean, "2.5", "2,5"),
                                  replaced(clean, "vertex", "VERTEX"), replaced(clean, "4 0 1 2 3", "4.0 0 1.0 2 3 7"),
                                  square_with(faces + "property list uchar int never_written\n", "4 0 1 2 3"),
                                  square_with("comment in C:\\scans\\\n" + faces, "4\n0\n1\n2\n3"),
                                  text_ply(square_header + faces, replaced(square_rows, "\n", " ") + "4 0 1 2 3")}) {
    const Model model = import(file);
    EXPECT_EQ(corners_of(model), square) << file;
    EXPECT_EQ(warnings_of(model), "") << file;
  }
}

TEST(Ply, BinaryDataMayStartWithALineFeed) {
  const RandomFile file = random_ply<float, int32_t>("binary_little_endian", "float", "int", 1, false);
  const std::string bytes =
      replaced(replaced(file.bytes, "element face", "element mark 1\nproperty char a\nelement face"), "end_header\n",
               "end_header\n\n");
  EXPECT_EQ(corners_of(import(bytes)), file.corners);
}

Color color_of_point(const std::string& type, const std::string& values) {
  const std::string header =
      fmt::format("property {0} red\nproperty {0} green\nproperty {0} blue\nproperty {0} alpha\n", type);
  return first_mesh(import(text_ply("element vertex 1\n" + xyz + header, "0 0 0 " + values))).colors.at(0);
}

TEST(Ply, ColoursAreSrgbOnAnyScale) {
  for (const Color color : {color_of_point("uchar", "255 51 0 255"), color_of_point("float", "1 0.2 0 1"),
                            color_of_point("float", "255 51 0 1"), color_of_point("ushort", "65535 13107 0 65535"),
                            color_of_point("ushort", "255 51 0 255")}) {
    EXPECT_LT(distance(color, Color(1, 0.0331, 0, 1)), 1e-4);
  }
}

TEST(Ply, AlphaCountsUnlessItIsAllZero) {
  EXPECT_FLOAT_EQ(color_of_point("uchar", "9 9 9 51").a, 0.2f);
  EXPECT_EQ(color_of_point("uchar", "9 9 9 0").a, 1);
}

TEST(Ply, EachFaceKeepsItsColour) {
  const Model model = import(square_with("element face 2\n" + corner_list + rgb, "3 0 1 2 255 0 0\n3 0 2 3 0 0 255"));
  EXPECT_EQ(corners_of(model), square);
  EXPECT_EQ(first_mesh(model).colors[first_mesh(model).vertex_at(2)], Color(1, 0, 0, 1));
  EXPECT_EQ(first_mesh(model).colors[first_mesh(model).vertex_at(4)], Color(0, 0, 1, 1));
}

TEST(Ply, CornerUvsFollowTheirTexture) {
  const std::string file = square_with("comment TextureFile one.png\ncomment TextureFile my two.png\nelement face 2\n" +
                                           corner_list + "property list uchar float texcoord\nproperty int texnumber\n",
                                       "3 0 1 2 6 0 0 1 0 1 1 0\n3 0 2 3 6 0 0 0.5 0.25 0 1 1");
  const Model model = import(file, "a.ply", MemoryFolder({{"one.png", "1"}, {"my two.png", "2"}}));
  const Part& second = *flatten(*model.root).at(0).part;
  EXPECT_EQ(second.material->texture(TextureSlot::color).image->name, "my two.png");
  EXPECT_EQ(second.mesh->uvs[0][second.mesh->vertex_at(1)], glm::vec2(0.5, 0.25));
  EXPECT_EQ(area_of(model), 2.5);
  EXPECT_THAT(warnings_of(import(file)), HasSubstr("my two.png"));
}

TEST(Ply, VerticesKeepTheirNormalsAndUvs) {
  const std::string more =
      "property float nx\nproperty float ny\nproperty float nz\nproperty float s\nproperty float t\n";
  const Model model =
      import(text_ply("element vertex 1\n" + xyz + more + "element face 0\n" + corner_list, "1 2 3 0 1 0 0.5 0.25"));
  EXPECT_EQ(first_mesh(model).primitive, Primitive::points);
  EXPECT_EQ(first_mesh(model).normals.at(0), glm::vec3(0, 1, 0));
  EXPECT_EQ(first_mesh(model).uvs[0].at(0), glm::vec2(0.5, 0.25));
}

TEST(Ply, StripsRestartAndKeepTheirWinding) {
  const Model model =
      import(square_with("element tristrips 1\nproperty list int int vertex_indices\n", "9 1 2 0 3 -1 0 1 2 2"));
  EXPECT_EQ(corners_of(model), (Corners{square[1], square[2], square[0], square[0], square[2], square[5], square[0],
                                        square[1], square[2]}));
}

TEST(Ply, EdgesAreLines) {
  const Model model =
      import(square_with("element edge 1\nproperty int vertex1\nproperty int vertex2\n" + rgb, "1 3 0 255 0"));
  EXPECT_EQ(corners_of(model), (Corners{square[1], square[5]}));
  EXPECT_EQ(first_mesh(model).colors.at(1), Color(0, 1, 0, 1));
}

TEST(Ply, SplatsAreColouredPointsWithoutTheFaintest) {
  const std::string splat =
      "property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float opacity\n";
  const Model model = import(text_ply("element vertex 2\n" + xyz + splat, "1 2 3 9 0 -9 4\n7 7 7 0 0 0 -6"));
  EXPECT_EQ(corners_of(model), (Corners{{1, 2, 3}}));
  EXPECT_LT(distance(first_mesh(model).colors[0], Color(1, 0.214, 0, 1)), 1e-3);
  EXPECT_THAT(warnings_of(model), HasSubstr("splats"));
}

TEST(Ply, WhatCannotBeDrawnIsRefusedWithItsCause) {
  const std::string faces = "element face 1\n" + corner_list;
  const auto expect_refused = [](const std::string& file, const std::string& part) {
    EXPECT_THAT([&] { import(file); }, refused(ErrorCode::invalid_model, part));
  };
  expect_refused(square_with(faces, "3 0 1 99"), "vertex 99");
  expect_refused(square_with(faces, "4 0 1 2 -1"), "vertex -1");
  expect_refused(square_with(faces, "3 0 one 2"), "line 14");
  expect_refused(square_with(faces, "4000000000 0 1 2"), "line 14");
  expect_refused(square_with(faces, ""), "cut short");
  expect_refused(square_with("element\u00A0face 1\n" + corner_list, "3 0 1 2"), "no-break space");
  expect_refused(square_with("element face 1\nproperty list\u00A0uchar int vertex_indices\n", ""), "no-break space");
  expect_refused(text_ply("element vertex 1\nproperty real x\n", ""), "\"real\"");
  expect_refused(replaced(text_ply("element vertex 4000000000\n" + xyz, "abcd"), "ascii", "binary_big_endian"),
                 "cut short");
  EXPECT_THAT([] { import(text_ply("element vertex 0\n" + xyz, "")); }, refused(ErrorCode::empty_model));
}

TEST(Ply, EveryTruncationIsHandled) {
  for (const std::string encoding : {"ascii", "binary_little_endian", "binary_big_endian"}) {
    expect_every_truncation_is_handled(random_ply<float, int32_t>(encoding, "float", "int", 6, true).bytes);
  }
}

}  // namespace
}  // namespace farframe::test
