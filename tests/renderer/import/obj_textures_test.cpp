#include "tests/renderer/import/parts.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One triangle for each corner of UV space, `size` across.
std::string triangles_at(const std::vector<glm::vec2>& corners, float size = 1) {
  std::string text = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\n";
  for (const glm::vec2& at : corners) {
    text += fmt::format("vt {0} {1}\nvt {2} {1}\nvt {0} {3}\nf 1/-3 2/-2 3/-1\n", at.x, at.y, at.x + size, at.y + size);
  }
  return text;
}

Model with_tiles(const std::string& obj, const std::string& statements, const std::vector<std::string>& names) {
  std::map<std::string, std::string> files{{"a.mtl", "newmtl a\n" + statements}};
  for (const std::string& name : names) files[name] = one_pixel_png();
  return import(obj, "a.obj", MemoryFolder(files));
}

std::vector<std::string> images_of(const Model& model) {
  std::vector<std::string> names;
  for (const Instance& instance : flatten(*model.root)) {
    const auto& image = instance.part->material->texture(TextureSlot::color).image;
    names.push_back(image ? image->name : "none");
  }
  return names;
}

TEST(Udim, EachTileTakesItsOwnImage) {
  const std::string obj = triangles_at({{1, 0}, {0, 0}, {0, 1}, {1, 0}});
  const std::vector<std::string> udim{"t.1001.png", "t.1002.png", "t.1011.png"},
      from_one{"t_u1_v1.png", "t_u2_v1.png", "t_u1_v2.png"}, from_zero{"t_u0_v0.png", "t_u1_v0.png", "t_u0_v1.png"};
  for (const auto& [name, tiles] : std::map<std::string, std::vector<std::string>>{{"t.<UDIM>.png", udim},
                                                                                   {"C:\\maps\\t.<udim>.png", udim},
                                                                                   {"t.1001.png", udim},
                                                                                   {"t_<UVTILE>.png", from_one},
                                                                                   {"t_u1_v1.png", from_one},
                                                                                   {"t_u<u>_v<v>.png", from_zero},
                                                                                   {"t_u0_v0.png", from_zero}}) {
    const Model model = with_tiles(obj, "map_Kd " + name, tiles);
    ASSERT_EQ(images_of(model), tiles) << name;
    EXPECT_EQ(part_at(model, 1).mesh->primitive_count(), 2u);
    EXPECT_EQ(part_at(model, 2).material->texture(TextureSlot::color).uv_transform * glm::vec3(0.5, 1.25, 1),
              glm::vec3(0.5, 0.25, 1));
    EXPECT_EQ(area_of(model), 2);
    EXPECT_EQ(warnings_of(model), "");
  }
}

TEST(Udim, AMissingTileIsNamedAndDoesNotGlow) {
  const Model model =
      with_tiles(triangles_at({{0, 0}, {1, 0}}), "map_Kd t.<UDIM>.png\nmap_Ke t.<UDIM>.png", {"t.1002.png"});
  EXPECT_THAT(images_of(model), ElementsAre("none", "t.1002.png"));
  EXPECT_EQ(part_at(model, 0).material->emissive, glm::vec3(0));
  EXPECT_THAT(warnings_of(model), HasSubstr("t.1001.png"));
}

TEST(Udim, ANumberedImageThatRepeatsIsNoTile) {
  const std::string map = "map_Kd t1001.png";
  EXPECT_THAT(images_of(with_tiles(triangles_at({{0, 0}}, 3), map, {"t1001.png", "t1012.png"})),
              ElementsAre("t1001.png"));
  EXPECT_THAT(images_of(with_tiles(triangles_at({{0, 0}, {1, 0}}), map, {"t1001.png"})), ElementsAre("t1001.png"));
}

template <class LevelAt>
Filter filter_for(const std::string& obj, int side, const LevelAt& level_at) {
  Image image(side, side);
  for (int i = 0; i < side * side; ++i) image.pixels[i] = {static_cast<uint8_t>(level_at(i % side)), 0, 0, 255};
  const Model model =
      import(obj, "a.obj", MemoryFolder({{"a.mtl", "newmtl a\nmap_Kd t.png"}, {"t.png", encode_png(image)}}));
  return part_at(model, 0).material->texture(TextureSlot::color).filter;
}

TEST(PixelArt, IsToldByItsEditorOrByItsLook) {
  const auto stripes = [](int x) { return x / 2 % 2 * 200; };
  const auto ramp = [](int x) { return x * 8; };
  const std::string once = triangles_at({{0, 0}});
  EXPECT_EQ(filter_for("# Made in Blockbench 4.12.0\n" + once, 128, ramp), Filter::nearest);
  EXPECT_EQ(filter_for(once, 16, stripes), Filter::nearest);
  EXPECT_EQ(filter_for(once, 16, ramp), Filter::linear);
  EXPECT_EQ(filter_for(once, 128, stripes), Filter::linear);
  EXPECT_EQ(filter_for(triangles_at({{0, 0}}, 50), 16, stripes), Filter::linear);
}

TEST(Obj, MaterialsMayStandInTheFileItself) {
  std::string materials;
  for (int i = 0; i < 200; ++i) materials += fmt::format("newmtl m{}\nKd 0 1 0\n", i);
  const std::string red = "newmtl red\nKd 1 0 0\n", mesh = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n";
  for (const std::string& text : {red + mesh, mesh + red, materials + red + "endmtl\n" + mesh}) {
    const Model model = import(text);
    EXPECT_EQ(part_at(model, 0).material->color, Color(1, 0, 0, 1));
    EXPECT_EQ(warnings_of(model), "");
  }
}

}  // namespace
}  // namespace farframe::test
