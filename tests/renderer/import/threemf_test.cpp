#include "tests/support/threemf.h"

#include <random>

#include "renderer/image/decode.h"
#include "renderer/image/encode.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Corners = std::vector<glm::dvec3>;

const Corners triangle = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};

std::string mesh_xml(const std::string& vertices, const std::string& triangles) {
  return model_xml(fmt::format("<object id='1'><mesh><vertices>{}</vertices><triangles>{}</triangles></mesh></object>",
                               vertices, triangles));
}

Model import_xml(const std::string& model, const std::vector<ZipEntry>& others = {}) {
  return import(threemf_of(model, others));
}

const Part& only_part(const Model& model) {
  const auto instances = flatten(*model.root);
  EXPECT_EQ(instances.size(), 1u);
  return *instances.at(0).part;
}

std::string png_of(const std::vector<Pixel>& row) {
  Image image(static_cast<int>(row.size()), 1);
  std::ranges::copy(row, image.row(0));
  return encode_png(image);
}

std::string texture_xml(int id, const std::string& path, const std::string& attributes = "") {
  return fmt::format(
      "<m:texture2d id='{0}0' path='{1}' {2}/><m:texture2dgroup id='{0}' texid='{0}0'>"
      "<m:tex2coord u='0' v='0'/><m:tex2coord u='1' v='0'/><m:tex2coord u='0' v='0.5'/></m:texture2dgroup>",
      id, path, attributes);
}

const std::string red_and_blue =
    "<basematerials id='5'><base displaycolor='#FF0000'/><base displaycolor='#0000FFFF'/></basematerials>";

TEST(ThreeMf, RandomMeshesReadBackWhereverTheQuickPathStops) {
  std::mt19937 random(1);
  for (const size_t count : {3, 50, 20000}) {
    for (const bool interrupted : {false, true}) {
      Corners points, expected;
      std::string vertices, triangles;
      const size_t odd_one = interrupted ? random() % count : count;
      for (size_t i = 0; i < count; ++i) {
        points.push_back(glm::dvec3(random() % 4096, random() % 4096, random() % 4096) / 16.0 - 128.0);
        vertices += fmt::format("\n <vertex x=\"{}\" y=\"{}\" z=\"{}\" />", points[i].x, points[i].y, points[i].z);
        if (i == odd_one) vertices += "<!-- <vertices><vertex x='9' y='9' z='9'/> -->";
      }
      for (size_t i = 0; i < count; ++i) {
        const size_t a = random() % count, b = random() % count, c = random() % count;
        triangles += fmt::format("<triangle v1='{}' v2='{}' v3='{}'{}>", a, b, c, i == odd_one ? "></triangle" : "/");
        expected.insert(expected.end(), {points[a], points[b], points[c]});
      }
      EXPECT_EQ(corners_of(import_xml(mesh_xml(vertices, triangles))), expected);
    }
  }
}

TEST(ThreeMf, PropertiesStayWithTheirTrianglesInALongRun) {
  std::vector<std::string> triangles(9000);
  for (size_t i = 3000; i < 6000; i += 3) triangles[i] = "pid='5' p1='1'";
  const Model model = import_xml(model_xml(red_and_blue + object_xml(1, triangles, "pid='5' pindex='0'")));
  EXPECT_EQ(areas_by_color(model), (Areas{{"FF0000", 64000}, {"0000FF", 8000}}));
}

TEST(ThreeMf, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = model_xml(object_xml(1));
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  const std::string odd =
      mesh_xml("<vertex z='0' y = '-0' x='0e3'/><c:vertex x=' +4,0 ' y='0' z='0'/><vertex x='0' y='&#52;' z='0'/>",
               "<triangle v3='2' v1='0' v2='1' pid='-1' other='a &amp; b'/>");
  for (const std::string& file : {clean, utf16, "\xEF\xBB\xBF\r\n" + clean, clean + std::string(5, '\0'), odd}) {
    const Model model = import_xml(file);
    EXPECT_EQ(corners_of(model), triangle);
    EXPECT_EQ(warnings_of(model), "");
  }
  const std::string rels = "<Relationships><Relationship Target='/My%20Part.model' Type='x/3dmodel'/></Relationships>";
  EXPECT_EQ(corners_of(import(zip_of({{"_rels/.rels", rels}, {"a.model", ""}, {"my part.model", clean}}))), triangle);
  EXPECT_EQ(corners_of(import(zip_of({{"3d\\3DModel.model", clean, 0}}))), triangle);
}

TEST(ThreeMf, StandsOnZInItsOwnUnit) {
  const Model model = import_xml(model_xml(object_xml(1), "<item objectid='1'/>", "unit='inch'"));
  EXPECT_EQ(model.format, "3mf");
  EXPECT_EQ(model.up, Axis::z);
  EXPECT_EQ(model.unit, "inch");
  EXPECT_EQ(corners_of(model), triangle);
  EXPECT_EQ(import_xml(model_xml(object_xml(1))).unit, "millimeter");
}

TEST(ThreeMf, PlacesComponentsAndThenItems) {
  const Model model = import_xml(model_xml(
      object_xml(1) + object_xml(3) + group_xml(2, "<component objectid='1' transform='1 0 0 0 1 0 0 0 1 1 0 0'/>"),
      "<item objectid='2' transform='0 1 0 -1 0 0 0 0 1 0 0 7'/><item objectid='1'/>"));
  EXPECT_EQ(corners_of(model), (Corners{{0, 1, 7}, {0, 5, 7}, {-4, 1, 7}, {0, 0, 0}, {4, 0, 0}, {0, 4, 0}}));
  const auto instances = flatten(*model.root);
  EXPECT_EQ(instances[0].part->mesh, instances[1].part->mesh);
}

TEST(ThreeMf, OtherPartsHaveTheirOwnIdsAndUnits) {
  const Model model =
      import_xml(model_xml(group_xml(1, "<component p:path='/3D/Objects/a.model' objectid='1'/>"),
                           "<item objectid='1'/><item p:path='/3D/Objects/b.model' objectid='1'/>"),
                 {{"3D/Objects/a.model", model_xml(red_and_blue + object_xml(1, {""}, "pid='5' pindex='1'"))},
                  {"3D/Objects/b.model", model_xml(object_xml(1), "", "unit='centimeter'")}});
  EXPECT_EQ(areas_by_color(model), (Areas{{"0000FF", 8}, {"none", 800}}));
}

TEST(ThreeMf, ColorGroupsShadeEachCorner) {
  const Model model = import_xml(
      model_xml("<m:colorgroup id='2'><m:color color='#FF000000'/><m:color color='#008000'/></m:colorgroup>" +
                object_xml(1, {"pid='2' p1='1' p2='0' p3='1'"})));
  const Mesh& mesh = *only_part(model).mesh;
  std::vector<glm::ivec4> levels;
  for (const Color& color : mesh.colors) levels.emplace_back(round(color * 255.f));
  const glm::ivec4 red(255, 0, 0, 255), green(0, 128, 0, 255);
  EXPECT_THAT(levels, ElementsAre(green, red, green));
  EXPECT_TRUE(only_part(model).material->srgb_vertex_colors);
  EXPECT_TRUE(mesh.normals.empty());
}

TEST(ThreeMf, CompositesAndLayersMixInLinearLight) {
  // Half of full light is BC in sRGB.
  const Model model = import_xml(model_xml(
      red_and_blue +
      "<m:compositematerials id='6' matid='5' matindices='1 0'><m:composite values='0.2 0.2'/></m:compositematerials>"
      "<m:colorgroup id='7'><m:color color='#00FF00FF'/><m:color color='#00FF0000'/><m:color "
      "color='#BCFFFF'/></m:colorgroup>"
      "<m:multiproperties id='8' pids='5 7'><m:multi pindices='0'/><m:multi pindices='1 1'/></m:multiproperties>"
      "<m:multiproperties id='9' pids='5 7' blendmethods='multiply'><m:multi pindices='0 2'/></m:multiproperties>" +
      object_xml(1, {"pid='6' p1='0'", "pid='8' p1='0'", "pid='8' p1='1'", "pid='9' p1='0'"})));
  EXPECT_EQ(areas_by_color(model), (Areas{{"BC00BC", 8}, {"00FF00", 8}, {"0000FF", 8}, {"BCFFFF", 8}}));
}

TEST(ThreeMf, TexturesKeepTheirCoordinatesAndSampling) {
  const std::string xml = model_xml(texture_xml(2, "/3D/Textures/a%20b.png", "tilestyleu='mirror' filter='nearest'") +
                                    object_xml(1, {"pid='2' p1='2' p2='1' p3='0'"}));
  const Model model = import_xml(xml, {{"3D/Textures/a b.png", "pixels"}});
  const Texture& texture = only_part(model).material->texture(TextureSlot::color);
  EXPECT_EQ(texture.image->bytes.view(), "pixels");
  EXPECT_EQ(std::tuple(texture.wrap_u, texture.wrap_v, texture.filter),
            std::tuple(Wrap::mirror, Wrap::repeat, Filter::nearest));
  EXPECT_THAT(only_part(model).mesh->uvs[0], ElementsAre(glm::vec2(0, 0.5), glm::vec2(1, 0), glm::vec2(0, 0)));
  EXPECT_THAT(warnings_of(import_xml(xml)), HasSubstr("a%20b.png"));
}

TEST(ThreeMf, LayeredTexturesBecomeOneImage) {
  const Pixel clear{9, 9, 9, 0}, green{0, 255, 0, 255}, white{255, 255, 255, 255}, blue{0, 0, 255, 255};
  const Model model = import_xml(model_xml(red_and_blue + texture_xml(2, "/a.png") + texture_xml(3, "/b.png") +
                                           "<m:multiproperties id='4' pids='5 2 3'><multi pindices='1 0 0'/><multi "
                                           "pindices='1 1 1'/></m:multiproperties>" +
                                           object_xml(1, {"pid='4' p1='0' p2='1' p3='1'"})),
                                 {{"a.png", png_of({clear, green, green})}, {"b.png", png_of({clear, clear, white})}});
  const Image image = decode_image(only_part(model).material->texture(TextureSlot::color).image->bytes.view());
  EXPECT_THAT(image.pixels, ElementsAre(blue, green, white));
  EXPECT_EQ(warnings_of(model), "");
}

TEST(ThreeMf, LayersAreBlendedWithEachOtherBeforeTheMaterial) {
  const Model model =
      import_xml(model_xml(red_and_blue +
                           "<colorgroup id='7'><color color='#FFFF00'/><color color='#FFFF0000'/></colorgroup>"
                           "<colorgroup id='8'><color color='#00FFFF'/></colorgroup>"
                           "<multiproperties id='9' pids='5 7 8' blendmethods='multiply multiply'><multi pindices='1 "
                           "0'/><multi pindices='1 1'/></multiproperties>" +
                           object_xml(1, {"pid='9' p1='0'", "pid='9' p1='1'"})));
  EXPECT_EQ(areas_by_color(model), (Areas{{"00FF00", 8}, {"0000FF", 8}}));
}

TEST(ThreeMf, SlicesArePassedOverAndARoughStandInIsNamed) {
  const std::string slices =
      "<s:slicestack id='2'><s:slice ztop='1'><s:vertices><s:vertex x='9' "
      "y='9'/></s:vertices></s:slice></s:slicestack>";
  const Model model = import_xml(model_xml(slices + object_xml(1, {""}, "s:slicestackid='2'")));
  EXPECT_EQ(corners_of(model), triangle);
  EXPECT_EQ(warnings_of(model), "");
  EXPECT_THAT(warnings_of(import_xml(model_xml(slices + object_xml(1, {""}, "s:meshresolution='lowres'")))),
              HasSubstr("low-resolution"));
}

TEST(ThreeMf, DisplayPropertiesMakeMetal) {
  const Model model = import_xml(
      model_xml("<basematerials id='5' displaypropertiesid='6'><base displaycolor='#C0C0C0'/></basematerials>"
                "<m:pbmetallicdisplayproperties id='6'><m:pbmetallic metallicness='1' "
                "roughness='0.25'/></m:pbmetallicdisplayproperties>" +
                object_xml(1, {""}, "pid='5' pindex='0'")));
  EXPECT_EQ(only_part(model).material->metallic, 1);
  EXPECT_EQ(only_part(model).material->roughness, 0.25);
}

TEST(ThreeMf, DrawsWhatItCanAndWarnsOfTheRest) {
  const std::string one = object_xml(1), item = "<item objectid='1'/>";
  for (const auto& [xml, warning] : std::map<std::string, std::string>{
           {model_xml(one, ""), "places no objects"},
           {model_xml(one, item + "<item objectid='2'/>"), "no object 2"},
           {model_xml(one, item + "<item objectid='1' p:path='/gone.model'/>"), "gone.model"},
           {model_xml(red_and_blue + object_xml(1, {"pid='5' p1='2'"})), "missing property"},
           {model_xml(one, item, "xmlns:s='urn:slice' requiredextensions='s'"), "urn:slice"}}) {
    const Model model = import_xml(xml);
    EXPECT_EQ(corners_of(model), triangle);
    EXPECT_THAT(warnings_of(model), HasSubstr(warning));
  }
}

TEST(ThreeMf, ErrorsNameThePlaceAndTheCause) {
  const std::string vertex = "<vertex x='0' y='0' z='0'/>\n";
  for (const auto& [xml, cause] : std::map<std::string, std::string>{
           {mesh_xml(vertex + vertex + "<vertex x='1' y='two' z='3'/>", ""),
            "3dmodel.model\", line 5: expected a number for y"},
           {mesh_xml(vertex + "<vertex x='1' y='2'/>", ""), "line 4: a <vertex> needs x, y and z"},
           {mesh_xml(vertex + "</mesh>", ""), "line 4: the XML is damaged"},
           {mesh_xml(vertex, "<triangle v1='0' v2='0' v3='1'/>"), "object 1: index 1 is past the end"},
           {mesh_xml(vertex, "<triangle v1='0' v2='0' v3='1' paint_color='1'/>"), "object 1: index 1 is past the end"},
           {mesh_xml(vertex, "<triangle v1='0' v2='0' v3='4294967296'/>"), "expected a number for v3"},
           {model_xml(object_xml(1), "<item objectid='1' transform='1 0 0'/>"), "12 numbers"},
           {model_xml(object_xml(2)), "no object 1"},
           {model_xml(group_xml(1, "<component objectid='1'/>")), "contains itself"},
           {"<!DOCTYPE model [<!ENTITY a 'b'>]><model/>", "DTD"}}) {
    const std::string file = threemf_of(xml);
    EXPECT_THAT([&] { import(file); }, refused(ErrorCode::invalid_model, cause));
  }
}

TEST(ThreeMf, RefusesComponentsThatBlowUp) {
  for (const auto& [levels, fan] : {std::pair(40, 2), std::pair(5000, 1)}) {
    std::string objects = object_xml(levels + 1);
    for (int id = levels; id > 0; --id) {
      const std::string component = fmt::format("<component objectid='{}'/>", id + 1);
      objects += group_xml(id, fan == 1 ? component : component + component);
    }
    EXPECT_THAT([&] { import_xml(model_xml(objects)); }, refused(ErrorCode::limit_exceeded));
  }
}

TEST(ThreeMf, EveryTruncationIsHandled) {
  const std::string xml = model_xml(red_and_blue + object_xml(1, {"pid='5' p1='1'", "paint_color='841'"}));
  expect_every_truncation_is_handled(threemf_of(xml), "a.3mf");
  for (size_t size = 0; size < xml.size(); ++size) {
    EXPECT_THAT([&] { import_xml(xml.substr(0, size)); }, refused(ErrorCode::invalid_model, "3dmodel.model"));
  }
}

}  // namespace
}  // namespace farframe::test
