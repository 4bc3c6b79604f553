#include <random>

#include "tests/renderer/import/parts.h"

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

const Corners square = {{0, 0, 0}, {2.5, 0, 0}, {2.5, 1, 0}, {0, 0, 0}, {2.5, 1, 0}, {0, 1, 0}};

std::string binary_stl(const Corners& corners, std::string header = "", std::optional<uint32_t> count = {}) {
  header.resize(80);
  const uint32_t declared = count.value_or(corners.size() / 3);
  std::string file = header.append(reinterpret_cast<const char*>(&declared), 4);
  for (size_t i = 0; i < corners.size(); i += 3) {
    const glm::vec3 facet[] = {{0, 0, 1}, corners[i], corners[i + 1], corners[i + 2]};
    file.append(reinterpret_cast<const char*>(facet), sizeof facet).append(2, '\0');
  }
  return file;
}

std::string text_stl(const Corners& corners) {
  std::string file = "solid a vertex of facets\n";
  for (size_t i = 0; i < corners.size(); ++i) {
    if (i % 3 == 0) file += "facet normal 0 0 1\n outer loop\n";
    file += fmt::format("  vertex {} {} {}\n", corners[i].x, corners[i].y, corners[i].z);
    if (i % 3 == 2) file += " endloop\nendfacet\n";
  }
  return file + "endsolid a vertex of facets\n";
}

Model with_attributes(uint16_t first, uint16_t second, const std::string& header = "") {
  std::string file = binary_stl(square, header);
  std::memcpy(&file[132], &first, 2);
  std::memcpy(&file[182], &second, 2);
  return import(file);
}

// Unset where the facet takes the default colour.
std::optional<Color> facet_color(const Model& model, size_t facet) {
  const MeshPtr mesh = part_at(model, 0).mesh;
  const MaterialPtr material = part_at(model, 0).material;
  return !mesh->colors.empty() ? mesh->colors[3 * facet + 2] : material ? material->color : std::nullopt;
}

const Color red(1, 0, 0, 1), green(0, 1, 0, 1), blue(0, 0, 1, 1);
const std::string magics_green("by Magics COLOR=\0\xFF\0\xFF", 20);

TEST(Stl, RandomMeshesReadBackFromBothForms) {
  std::mt19937 random(1);
  for (const size_t triangles : {1, 7, 20000}) {
    Corners corners(triangles * 3);
    for (glm::dvec3& corner : corners)
      corner = glm::dvec3(random() % 4096, random() % 4096, random() % 4096) / 16.0 - 128.0;
    EXPECT_EQ(corners_of(import(binary_stl(corners))), corners);
    EXPECT_EQ(corners_of(import(text_stl(corners))), corners);
  }
}

TEST(Stl, TextReadsTheSameHoweverItWasSaved) {
  const std::string clean = text_stl(square);
  std::string upper = clean, utf16 = "\xFF\xFE";
  for (char& c : upper) c = static_cast<char>(std::toupper(c));
  for (const char c : clean) utf16 += {c, '\0'};
  for (const std::string& file :
       {upper, utf16, "\xEF\xBB\xBF" + clean, "\n\n" + clean, clean + std::string(9, '\0'),
        replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), replaced(clean, "\n", " "),
        replaced(clean, ".", ","), replaced(clean, " ", "\t"), replaced(clean, "end", "end "),
        replaced(clean, "2.5", "+0.25E+001"), replaced(clean, "0 0 1\n", "-1.#IND nan x\n")}) {
    const Model model = import(file);
    EXPECT_EQ(corners_of(model), square) << file;
    EXPECT_EQ(warnings_of(model), "") << file;
  }
}

TEST(Stl, ABinaryHeaderMayStartWithSolid) {
  EXPECT_EQ(corners_of(import(binary_stl(square, "solid part" + std::string(70, ' ')))), square);
}

TEST(Stl, AWrongCountIsAWarning) {
  for (const uint32_t count : {0u, 1u, 3u, 0xFFFFFFFFu}) {
    const Model model = import(binary_stl(square, "", count));
    EXPECT_EQ(corners_of(model), square);
    EXPECT_THAT(warnings_of(model), HasSubstr("holds 2"));
  }
}

TEST(Stl, AFacetWithFourCornersIsFilled) {
  EXPECT_EQ(area_of(import("solid\nfacet normal 0 0 1 outer loop vertex 0 0 0 vertex 2 0 0 vertex 2 3 0 vertex 0 3 0 "
                           "endloop endfacet\nendsolid")),
            6);
}

TEST(Stl, ATriangleWithNanIsLeftOutWithAWarning) {
  Corners corners = square;
  corners[4].y = NAN;
  const Model model = import(binary_stl(corners));
  EXPECT_EQ(corners_of(model), Corners(square.begin(), square.begin() + 3));
  EXPECT_THAT(warnings_of(model), HasSubstr("1 of 2"));
}

TEST(Stl, VisCamColoursHaveRedInTheHighBits) {
  EXPECT_EQ(facet_color(with_attributes(0xFC00, 0x801F), 0), red);
  EXPECT_EQ(facet_color(with_attributes(0, 0x801F), 1), blue);
  EXPECT_EQ(facet_color(with_attributes(0xFC00, 0xFC00), 1), red);
}

TEST(Stl, MagicsColoursHaveRedInTheLowBitsAndFallBackOnTheHeader) {
  EXPECT_EQ(facet_color(with_attributes(0x001F, 0x8000, magics_green), 0), red);
  EXPECT_EQ(facet_color(with_attributes(0x001F, 0x8000, magics_green), 1), green);
  EXPECT_EQ(facet_color(with_attributes(0, 0, magics_green), 0), green);
  EXPECT_EQ(facet_color(with_attributes(0x801F, 0xFC00, magics_green), 1), blue);
}

TEST(Stl, JunkInTheAttributesIsNoColour) {
  for (const auto& [first, second] :
       {std::pair{0, 0}, {0x2020, 0x2020}, {0xCCCC, 0xCCCC}, {0, 0xFFFF}, {1, 2}, {0x9A31, 0x17C2}}) {
    EXPECT_FALSE(facet_color(with_attributes(first, second), 0)) << first;
  }
}

TEST(Stl, WhatCannotBeDrawnIsRefusedWithItsCause) {
  EXPECT_THAT([] { import(binary_stl(square).substr(0, 170)); }, refused(ErrorCode::invalid_model, "byte 170"));
  EXPECT_THAT([] { import(replaced(text_stl(square), "2.5 1", "2.5 one")); },
              refused(ErrorCode::invalid_model, "line 6"));
  EXPECT_THAT([] { import(binary_stl({})); }, refused(ErrorCode::empty_model));
  EXPECT_THAT([] { import("solid x\nendsolid x\n"); }, refused(ErrorCode::empty_model));
  EXPECT_THAT([] { import("<!DOCTYPE html>" + std::string(200, ' ') + "<p>", "a.stl"); },
              refused(ErrorCode::unknown_format));
}

TEST(Stl, EveryTruncationIsHandled) {
  expect_every_truncation_is_handled(binary_stl(square), "a.stl");
  expect_every_truncation_is_handled(text_stl(square));
}

}  // namespace
}  // namespace farframe::test
