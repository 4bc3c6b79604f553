#include "tests/renderer/import/parts.h"

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

const std::string vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n", face = "\nf 1/1 2/1 3/1\n";

Model with_library(const std::string& library) {
  const std::string png = one_pixel_png();
  return import(
      "mtllib a.mtl\n" + vertices + "usemtl paint" + face, "model.obj",
      MemoryFolder({{"a.mtl", library}, {"maps/my map.png", png}, {"other.png", png}, {"wall_normal.png", png}}));
}

Material material_of(const std::string& statements, const std::string& heading = "") {
  return *part_at(with_library(heading + "newmtl paint\n" + statements + "\nnewmtl unused\nKd 0 0 1"), 0).material;
}

TEST(Mtl, ColoursAreSrgbExceptFromBlender) {
  for (const std::string statement : {"Kd 1 0.2 0", "\tkd 1,0 0,2 0 # orange\r", "Kd 255 51 0"}) {
    EXPECT_NEAR(material_of(statement).color->g, 0.0331, 1e-4) << statement;
  }
  EXPECT_FLOAT_EQ(material_of("Kd 1 0.2 0", "# Blender 4.0 MTL File\n").color->g, 0.2f);
  EXPECT_EQ(material_of("Ke 1").emissive, glm::vec3(1));
  EXPECT_FALSE(material_of("Ns 3").color);
}

TEST(Mtl, ANoBreakSpaceIsNamed) {
  EXPECT_THAT(warnings_of(with_library("newmtl paint\nKd\u00A01 0 0")), HasSubstr("no-break space"));
}

TEST(Mtl, HighlightsBecomeRoughness) {
  EXPECT_FLOAT_EQ(material_of("Ks 1 1 1\nNs 30").roughness, 0.5f);
  EXPECT_FLOAT_EQ(material_of("Ks 0 0 0\nNs 30").roughness, 1);
  EXPECT_FLOAT_EQ(material_of("Ns 640", "# Blender MTL File\n").roughness, 0.2f);
  EXPECT_FLOAT_EQ(material_of("Pr 0.75\nNs 30").roughness, 0.75f);
  EXPECT_EQ(material_of("Pm 1").metallic, 1);
}

TEST(Mtl, ConflictsOverOpacityNeverHideTheModel) {
  for (const std::string statements :
       {"Tr 1", "Tr 0", "d 0", "d 1\nTr 1", "Tr 1\nd 1", "d 0\nTr 0", "d 0\nmap_d other.png"}) {
    EXPECT_EQ(material_of(statements).opacity, 1) << statements;
  }
  for (const std::string statements : {"d 0.25", "Tr 0.75", "d 0.25\nTr 0.25", "d -halo 0.25"}) {
    EXPECT_EQ(material_of(statements).opacity, 0.25f) << statements;
  }
}

TEST(Mtl, ATextureTakesTheColoursPlace) {
  EXPECT_FALSE(material_of("Kd 0 0 0\nmap_Kd other.png").color);
  EXPECT_FALSE(material_of("Kd 0.5 0.5 0.5\nmap_Kd other.png").color);
  EXPECT_FALSE(material_of("Kd 0 0 0\nmap_Kd gone.png").color);
  EXPECT_EQ(material_of("Kd 1 0 0\nmap_Kd gone.png").color, Color(1, 0, 0, 1));
  EXPECT_EQ(material_of("Ke 0 0 0\nmap_Ke other.png").emissive, glm::vec3(1));
  EXPECT_FALSE(material_of("map_Kd other.png\nmap_d other.png").texture(TextureSlot::opacity).image);
}

TEST(Mtl, ATextureIsNotDarkenedByVertexColours) {
  const std::string file = "mtllib a.mtl\n" + replaced(vertices, "0\nv", "0 0.5 0.5 0.5\nv") + "usemtl a" + face;
  const MemoryFolder folder({{"a.mtl", "newmtl a\nmap_Kd a.png"}, {"a.png", one_pixel_png()}});
  EXPECT_TRUE(first_mesh(import(file, "", folder)).colors.empty());
  EXPECT_FALSE(first_mesh(import(file)).colors.empty());
}

TEST(Mtl, TextureOptionsSurroundANameWithSpaces) {
  for (const std::string statement : {"map_Kd -blendu on -s 2 3 1 -o -0.5 0.25 -mm 0 1 -clamp on C:\\Maps\\My Map.PNG",
                                      "map_Kd -clamp on \"maps/my map.png\" -s 2 3 -o -0.5 0.25 # tiled"}) {
    const Texture texture = material_of(statement).texture(TextureSlot::color);
    ASSERT_TRUE(texture.image) << statement;
    EXPECT_EQ(texture.image->name, "maps/my map.png");
    EXPECT_EQ(texture.uv_transform * glm::vec3(1), glm::vec3(1.5, 3.25, 1));
    EXPECT_EQ(texture.wrap_v, Wrap::clamp);
  }
}

TEST(Mtl, ABumpMapMayBeANormalMap) {
  EXPECT_EQ(material_of("bump -bm 0.5 other.png").bump_scale, 0.5f);
  EXPECT_TRUE(material_of("bump other.png").texture(TextureSlot::bump).image);
  EXPECT_TRUE(material_of("norm other.png").texture(TextureSlot::normal).image);
  EXPECT_TRUE(material_of("map_Bump wall_normal.png").texture(TextureSlot::normal).image);
  EXPECT_TRUE(material_of("map_Bump other.png", "# Blender MTL File\n").texture(TextureSlot::normal).image);
}

TEST(Mtl, LibrariesAndMaterialsMayHaveSpacesInTheirNames) {
  const Model model = import("mtllib my a.mtl b.mtl # both\n" + vertices + "usemtl Material #1" + face +
                                 "usemtl Material #2" + face + "usemtl sky_blue" + face,
                             "",
                             MemoryFolder({{"my a.mtl", "newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\nKd 0 1 0"},
                                           {"b.mtl", "newmtl Sky Blue\nKd 0 0 1"}}));
  for (int i = 0; i < 3; ++i) EXPECT_EQ((*part_at(model, i).material->color)[i], 1);
  EXPECT_EQ(warnings_of(model), "");
}

TEST(Mtl, ARenamedLibraryIsFoundByTheModelsName) {
  const Model model = import("mtllib old.mtl\n" + vertices + "usemtl a" + face, "x/new.obj",
                             MemoryFolder({{"x/new.mtl", "newmtl a\nKd 1 0 0"}, {"y", ""}}));
  EXPECT_EQ(part_at(model, 0).material->color, Color(1, 0, 0, 1));
}

TEST(Mtl, WhatIsMissingOrUnreadableIsAWarning) {
  EXPECT_THAT(warnings_of(import("mtllib gone.mtl\n" + vertices + face)), HasSubstr("\"gone.mtl\""));
  EXPECT_THAT(warnings_of(with_library("newmtl other")), HasSubstr("\"paint\""));
  EXPECT_THAT(warnings_of(with_library("newmtl paint\nmap_Kd gone.png")), HasSubstr("\"gone.png\""));
  EXPECT_THAT(warnings_of(with_library("newmtl paint\nKd spectral a.rfl")), HasSubstr("\"kd\""));
}

TEST(Mtl, EveryTruncationLeavesTheGeometry) {
  const std::string library = "newmtl paint\nKd 1 0.5 0\nd -halo 0.5\nmap_Kd -s 1 2 -clamp on other.png -bm 2\n";
  for (size_t size = 0; size < library.size(); ++size) EXPECT_EQ(area_of(with_library(library.substr(0, size))), 0.5);
}

}  // namespace
}  // namespace farframe::test
