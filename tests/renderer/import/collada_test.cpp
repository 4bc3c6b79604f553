#include <fmt/format.h>

#include "tests/renderer/import/one_triangle.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string red = "<diffuse><color>1 0.2 0 1</color></diffuse>";
const std::string geometry = R"(<instance_geometry url="#shape"><bind_material><technique_common>
    <instance_material symbol="m" target="#paint"/></technique_common></bind_material></instance_geometry>)";

std::string collada(const std::string& nodes, const std::string& surface = red, const std::string& libraries = "") {
  return R"(<?xml version="1.0"?><COLLADA version="1.4.1">
    <asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset>
    <library_images><image id="picture"><init_from>file:///C:/maps/my%20map.png</init_from></image></library_images>
    <library_effects><effect id="look"><profile_COMMON><technique sid="t"><lambert>)" +
         surface + R"(
    </lambert></technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="paint"><instance_effect url="#look"/></material></library_materials>
    <library_geometries><geometry id="shape"><mesh>
    <source id="p"><float_array id="a" count="9">0 0 0 2 0 0 0 1 0</float_array><technique_common>
    <accessor source="#a" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
    </technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
    </mesh></geometry></library_geometries>)" +
         libraries + R"(<library_visual_scenes><visual_scene id="s">)" + nodes +
         R"(</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
}

const std::string one_node = "<node>" + geometry + "</node>";

TEST(Collada, KeepsItsCoordinatesAndDeclaresItsAxisAndUnit) {
  const Model model = import(collada(one_node));
  EXPECT_EQ(corners_of(model), triangle);
  EXPECT_EQ(model.up, Axis::z);
  EXPECT_EQ(model.unit, "inch");
  EXPECT_NEAR(part_at(model, 0).material->color->g, 0.0331, 1e-4);
}

TEST(Collada, InstancesShareTheirMesh) {
  const Model model = import(collada(one_node + "<node><translate>0 0 5</translate>" + one_node + "</node>"));
  EXPECT_EQ(part_at(model, 0).mesh, part_at(model, 1).mesh);
  EXPECT_EQ(corners_of(model).at(4), glm::dvec3(2, 0, 5));
}

TEST(Collada, TexturesComeOnlyFromTheUpload) {
  const std::string file = collada(one_node, R"(<diffuse><texture texture="picture" texcoord="uv"/></diffuse>)");
  const Model model = import(file, "a.dae", MemoryFolder({{"My Map.png", one_pixel_png()}, {"b", ""}}));
  EXPECT_EQ(part_at(model, 0).material->texture(TextureSlot::color).image->name, "My Map.png");
  EXPECT_THAT(warnings_of(import(file)), HasSubstr("my%20map.png"));
}

TEST(Collada, InvertedTransparencyDoesNotHideTheModel) {
  const std::string surface =
      red + "<transparent><color>1 1 1 1</color></transparent><transparency><float>0</float></transparency>";
  EXPECT_EQ(part_at(import(collada(one_node, surface)), 0).material->opacity, 1);
}

TEST(Collada, ACameraHasItsNodesPose) {
  const Model model =
      import(collada(one_node + R"(<node id="eye"><translate>1 2 3</translate><instance_camera url="#c"/></node>)", red,
                     R"(<library_cameras><camera id="c" name="c"><optics><technique_common><perspective><yfov>40</yfov>
      <aspect_ratio>2</aspect_ratio></perspective></technique_common></optics></camera></library_cameras>)"));
  EXPECT_EQ(model.cameras.at(0).name, "eye");
  EXPECT_EQ(model.cameras[0].camera.pose, translation_matrix({1, 2, 3}));
  EXPECT_NEAR(model.cameras[0].camera.fov, 40, 1e-3);
}

TEST(Collada, RunawayTreesAreRefused) {
  std::string doubling = R"(<library_nodes><node id="n0">)" + geometry + "</node>", deep = one_node;
  for (int i = 1; i <= 40; ++i) {
    doubling +=
        fmt::format(R"(<node id="n{0}"><instance_node url="#n{1}"/><instance_node url="#n{1}"/></node>)", i, i - 1);
  }
  for (int i = 0; i < 300; ++i) deep = "<node>" + deep.append("</node>");
  EXPECT_THAT(
      [&] { import(collada(R"(<node><instance_node url="#n40"/></node>)", red, doubling + "</library_nodes>")); },
      refused(ErrorCode::limit_exceeded, "nodes"));
  EXPECT_THAT([&] { import(collada(deep)); }, refused(ErrorCode::limit_exceeded, "deep"));
  EXPECT_THAT([] { import(collada(R"(<node id="a"><instance_node url="#a"/></node>)")); },
              refused(ErrorCode::invalid_model, "contains itself"));
  EXPECT_THAT([] { import(collada("")); }, refused(ErrorCode::empty_model));
}

// With other points and faces.
std::string with_faces(const std::string& points, const std::string& kind, const std::string& lists) {
  std::string file = replaced(collada(one_node), "0 0 0 2 0 0 0 1 0", points);
  return replaced(replaced(file, "triangles", kind), "<p>0 1 2</p>", lists);
}

std::string source(const std::string& id, const std::string& items, int stride = 1, const std::string& type = "float") {
  return fmt::format(R"(<source id="{0}"><{3}_array>{1}</{3}_array><technique_common><accessor stride="{2}"/>
      </technique_common></source>)",
                     id, items, stride, type);
}

std::string input(const std::string& semantic, const std::string& id, int offset = 0) {
  return fmt::format(R"(<input semantic="{}" source="#{}" offset="{}"/>)", semantic, id, offset);
}

// Keys at 0 and 2 seconds. Every one has the same ids within.
std::string animation(const std::string& id, const std::string& target, const std::string& values,
                      const std::string& kind = "LINEAR") {
  return "<library_animations><animation id='" + id + "'>" + source("in", "0 2") + source("out", values) +
         source("kind", kind + " " + kind, 1, "Name") + source("leave", "0.6666667 0 3 0", 2) +
         source("arrive", "-1 0 1.3333333 8", 2) + "<sampler id='keys'>" + input("INPUT", "in") +
         input("OUTPUT", "out") + input("INTERPOLATION", "kind") + input("OUT_TANGENT", "leave") +
         input("IN_TANGENT", "arrive") + "</sampler><channel source='#keys' target='" + target +
         "'/></animation></library_animations>";
}

const std::string textured = R"(<diffuse><texture texture="picture" texcoord="uv"/></diffuse>)";

std::string with_texture(const std::string& surface) {
  return replaced(collada(one_node, surface), "my%20map", "a");
}

TEST(Collada, HolesStayOpenWhicheverWayTheyRun) {
  for (const int columns : {1, 2, 5}) {
    std::string points = "0 0 0  20 0 0  20 0 20  0 0 20", rings = "<p>0 1 2 3</p>";
    for (int i = 0; i < columns * columns; ++i) {
      const int x = 1 + 3 * (i % columns), z = 1 + 3 * (i / columns), first = 4 + 4 * i;
      points += fmt::format(" {0} 0 {1} {2} 0 {1} {2} 0 {3} {0} 0 {3}", x, z, x + 2, z + 1);
      rings += fmt::format("<h>{} {} {} {}</h>", first, first + (i % 2 ? 1 : 3), first + 2, first + (i % 2 ? 3 : 1));
    }
    EXPECT_NEAR(area_of(import(with_faces(points, "polygons", "<ph>" + rings + "</ph>"))), 400 - 2 * columns * columns,
                1e-9);
  }
}

TEST(Collada, EveryKindOfFaceFillsTheSameSquare) {
  for (const auto& [kind, lists] : std::map<std::string, std::string>{{"triangles", "<p>0 1 2</p><p>0 2 3</p>"},
                                                                      {"polylist", "<vcount>4</vcount><p>0 1 2 3</p>"},
                                                                      {"polygons", "<p>0 1 2 3</p>"},
                                                                      {"trifans", "<p>0 1 2 3</p>"},
                                                                      {"tristrips", "<p>0 1 3 2</p>"}}) {
    const Corners corners = corners_of(import(with_faces("0 0 0 2 0 0 2 2 0 0 2 0", kind, lists)));
    ASSERT_EQ(corners.size(), 6u) << kind;
    for (const size_t i : {0, 3})
      EXPECT_EQ(cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]).z, 4) << kind;
  }
}

TEST(Collada, ExportersSlipsChangeNothing) {
  for (const auto& [from, to] : std::map<std::string, std::string>{
           {"count=\"9\"", "count=\"4000000000\""},
           {"count=\"3\"", "count=\"1\""},
           {"count=\"1\"", "count=\"7\""},
           {"file:///C:/maps/my%20map.png", ""},
           {"<init_from>file:///C:/maps/my%20map.png</init_from>", ""},
           {"<asset>", "<asset><contributor><author/><comments>R & D \xE9</comments></contributor>"},
           {"<node>", "<node id='<STL_BINARY>'><translate/><rotate>0 0 0 0</rotate>"},
           {"2 0 0 0 1 0", "2,0 0 0 <!-- next -->\r\n0 1,0 0"}}) {
    const Model model = import(replaced(collada(one_node), from, to));
    EXPECT_EQ(corners_of(model), triangle) << to;
    EXPECT_EQ(warnings_of(model), "") << to;
  }
}

TEST(Collada, FaultsAreNamed) {
  const std::string file = collada(one_node, textured);
  EXPECT_THAT(warnings_of(import(replaced(file, "file:///C:/maps/my%20map.png", ""))), HasSubstr("names no file"));
  EXPECT_THAT(warnings_of(import(replaced(file, "0 1 2<", "0 1 2 0 1 9<"))), HasSubstr("name a vertex"));
  EXPECT_THAT([&] { import(replaced(file, "2 0 0 0 1", "two 0 0 0 1")); }, refused(ErrorCode::invalid_model, "line 8"));
  expect_every_truncation_is_handled(file);
}

TEST(Collada, ATextureUsesTheUvSetThatIsBoundToIt) {
  std::string file = replaced(with_texture(textured), "<vertices",
                              source("u0", "0 0", 2) + source("u1", "9 9 0.25 0.5", 2) + "<vertices");
  file = replaced(file, "<p>0 1 2", input("TEXCOORD", "u0", 1) + input("TEXCOORD", "u1", 2) + "<p>0 0 1 1 0 1 2 0 1");
  file =
      replaced(file, "\"#paint\"/>", "'#paint'><bind_vertex_input semantic='uv' input_set='1'/></instance_material>");
  const Model model = import(file, "a.dae", MemoryFolder({{"a.png", one_pixel_png()}, {"b", ""}}));
  EXPECT_EQ(corners_of(model), triangle);
  EXPECT_EQ(first_mesh(model).uvs[0].at(2), glm::vec2(0.25, 0.5));
}

TEST(Collada, AlphaIsOpacityOnlyWhereItIsLinked) {
  const std::string linked = textured + replaced(textured, "diffuse", "transparent");
  EXPECT_TRUE(material_of(with_texture(textured)).texture(TextureSlot::color).ignores_alpha);
  EXPECT_FALSE(material_of(with_texture(linked)).texture(TextureSlot::color).ignores_alpha);
}

TEST(Collada, APlainEmissionLightsTheTexture) {
  const Material material = material_of(with_texture(textured + "<emission><color>1 1 1 1</color></emission>"));
  EXPECT_EQ(material.texture(TextureSlot::emissive).image->name, "a.png");
  EXPECT_EQ(material.color, Color(0, 0, 0, 1));
}

TEST(Collada, TheExporterDecidesWhatIsUpOnlyWhereNothingIsDeclared) {
  const std::string file =
      replaced(collada(one_node), "<asset>",
               "<asset><contributor><authoring_tool>IfcOpenShell 0.7</authoring_tool></contributor>");
  EXPECT_EQ(import(replaced(file, "Z_UP", "Y_UP")).up, Axis::y);
  EXPECT_EQ(import(replaced(file, "<up_axis>Z_UP</up_axis>", "")).up, Axis::z);
}

const std::string mover = "<node id='n'><translate sid='t'>0 0 1</translate>" + geometry + "</node>";

TEST(Collada, TimeFollowsEachKindOfCurve) {
  // A quarter of the way, a curve that is level at both ends has risen by 5/32.
  for (const auto& [kind, height] : std::map<std::string, double>{{"LINEAR", 2}, {"STEP", 0}, {"BEZIER", 1.25}}) {
    const std::string file = collada(mover, red, animation("a", "n/t.Z", "0 8", kind));
    EXPECT_THAT(corners_at(file, 0.5), are_near(moved({0, 0, height}))) << kind;
    EXPECT_THAT(corners_at(file, 9), are_near(moved({0, 0, 8}))) << kind;
    EXPECT_EQ(corners_of(import(file)), moved({0, 0, 1}));
    EXPECT_THAT(import(file).animations, ElementsAre("0"));
    EXPECT_THAT(import(file).durations, ElementsAre(2));
  }
}

TEST(Collada, AClipHasItsOwnChannelsAndStart) {
  const std::string file = collada(
      mover, red,
      animation("a", "n/t", "0 0 0 8 0 0") + animation("b", "n/t(1)", "0 4") +
          R"(<library_animation_clips><animation_clip name="walk"><instance_animation url="#a"/></animation_clip>
      <animation_clip name="jump" start="1" end="2"><instance_animation url="#b"/></animation_clip></library_animation_clips>)");
  EXPECT_THAT(import(file).animations, ElementsAre("walk", "jump"));
  EXPECT_THAT(import(file).durations, ElementsAre(2, 1));
  EXPECT_THAT(corners_at(file, 0.5), are_near(moved({2, 0, 0})));
  EXPECT_THAT(corners_at(file, 0.5, "jump"), are_near(moved({0, 3, 1})));
}

TEST(Collada, AMatrixTurnsWithoutShrinking) {
  const std::string identity = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1";
  const std::string file = collada("<node id='n'><matrix sid='m'>" + identity + "</matrix>" + geometry + "</node>", red,
                                   animation("a", "n/m", identity + " 0 -1 0 0 1 0 0 0 0 0 1 6 0 0 0 1"));
  const double r = std::sqrt(0.5);
  EXPECT_THAT(corners_at(file, 1), are_near({{0, 0, 3}, {2 * r, 2 * r, 3}, {-r, r, 3}}));
}

TEST(Collada, ASkinOverAMorphFollowsBoth) {
  const std::string libraries =
      "<library_geometries><geometry id='tall'><mesh>" + source("q", "0 0 0 2 0 0 0 5 0", 3) + "<vertices>" +
      input("POSITION", "q") + "</vertices></mesh></geometry></library_geometries>" +
      "<library_controllers><controller id='morph'><morph source='#shape'>" + source("targets", "tall", 1, "IDREF") +
      source("amounts", "0.25") + "<targets>" + input("MORPH_TARGET", "targets") + input("MORPH_WEIGHT", "amounts") +
      "</targets></morph></controller><controller id='skin'><skin source='#morph'>" +
      source("joints", "bone", 1, "Name") + source("binds", "1 0 0 -1 0 1 0 0 0 0 1 0 0 0 0 1", 16) +
      source("weights", "1") + "<joints>" + input("JOINT", "joints") + input("INV_BIND_MATRIX", "binds") +
      "</joints><vertex_weights>" + input("JOINT", "joints") + input("WEIGHT", "weights", 1) +
      "<vcount>1 1 1</vcount><v>0 0 0 0 0 0</v></vertex_weights></skin></controller></library_controllers>" +
      animation("a", "amounts(0)", "0 1") + animation("b", "j/t.X", "1 9");
  const std::string file = collada(
      "<node><instance_controller url='#skin'><skeleton>#j</skeleton></instance_controller></node>"
      "<node id='j' sid='bone'><translate sid='t'>4 0 0</translate></node>",
      red, libraries);
  EXPECT_THAT(corners_of(import(file)), are_near({{3, 0, 0}, {5, 0, 0}, {3, 2, 0}}));
  EXPECT_THAT(corners_at(file, 1), are_near({{4, 0, 0}, {6, 0, 0}, {4, 3, 0}}));
}

}  // namespace
}  // namespace farframe::test
