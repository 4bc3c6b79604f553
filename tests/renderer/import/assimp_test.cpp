#include <variant>

#include <fmt/format.h>

#include "tests/renderer/import/parts.h"

// assimp's importers leak a little, mostly when they refuse a file.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libassimp";
}

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

const Corners triangle = {{0, 0, 0}, {2, 0, 0}, {0, 1, 0}};

Corners moved(const glm::dvec3& offset) {
  return {triangle[0] + offset, triangle[1] + offset, triangle[2] + offset};
}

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
  EXPECT_THAT(warnings_of(import(file)), HasSubstr("my map.png"));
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

TEST(Collada, RunawayTreesAndCountsAreRefused) {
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
  EXPECT_THAT([] { import(replaced(collada(one_node), "count=\"9\"", "count=\"4000000000\"")); },
              refused(ErrorCode::invalid_model, "line 8"));
  EXPECT_THAT([] { import(collada("")); }, refused(ErrorCode::empty_model));
}

// An FBX record, which can be written in either form.
struct Record {
  using Value = std::variant<int, int64_t, double, std::string, std::vector<int>, std::vector<double>>;
  std::string name;
  std::vector<Value> values;
  std::vector<Record> children;
};

template <class T>
std::string raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
std::string binary_value(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    // "Class::name" is stored the other way round.
    const size_t colons = value.find("::");
    const std::string text = colons == std::string::npos
                                 ? value
                                 : value.substr(colons + 2) + std::string("\0\1", 2) + value.substr(0, colons);
    return "S" + raw<uint32_t>(text.size()) + text;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return (std::is_same_v<T, int> ? "I" : std::is_same_v<T, double> ? "D" : "L") + raw(value);
  } else {
    std::string bytes = (sizeof value[0] == 4 ? "i" : "d") + raw<uint32_t>(value.size()) + raw(0) +
                        raw<uint32_t>(value.size() * sizeof value[0]);
    for (const auto item : value) bytes += raw(item);
    return bytes;
  }
}

void write_binary(const std::vector<Record>& records, std::string& file) {
  for (const Record& record : records) {
    std::string values;
    for (const auto& value : record.values) values += std::visit([](const auto& v) { return binary_value(v); }, value);
    const size_t start = file.size();
    file += raw(0) + raw<uint32_t>(record.values.size()) + raw<uint32_t>(values.size()) +
            raw<uint8_t>(record.name.size()) + record.name + values;
    if (!record.children.empty()) write_binary(record.children, file);
    file.replace(start, 4, raw<uint32_t>(file.size()));
  }
  file.append(13, '\0');
}

std::string binary_fbx(const std::vector<Record>& records, int version = 7400) {
  std::string file = std::string("Kaydara FBX Binary  \0\x1a\0", 23) + raw(version);
  write_binary(records, file);
  return file;
}

template <class T>
std::string text_value(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return '"' + value + '"';
  } else if constexpr (std::is_arithmetic_v<T>) {
    return fmt::format("{}", value);
  } else {
    return fmt::format("*{} {{\na: {}\n}}", value.size(), fmt::join(value, ","));
  }
}

std::string text_fbx(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) {
    std::vector<std::string> values;
    for (const auto& value : record.values)
      values.push_back(std::visit([](const auto& v) { return text_value(v); }, value));
    text += fmt::format("{}: {}{}\n", record.name, fmt::join(values, ", "),
                        record.children.empty() ? "" : " {\n" + text_fbx(record.children) + "}");
  }
  return text;
}

Record vector_property(const std::string& name, const std::string& type, const glm::dvec3& value) {
  return {"Properties70", {}, {{"P", {name, type, "", "A", value.x, value.y, value.z}}}};
}

Record object(const std::string& kind, int64_t id, const std::string& subkind, const std::vector<Record>& children) {
  return {kind, {id, fmt::format("{}::object{}", kind, id), subkind}, children};
}

Record link(int64_t child, int64_t parent) {
  return {"C", {"OO", child, parent}};
}

// A red triangle, 1 in a node 2 that lifts it by 5.
std::vector<Record> fbx(std::vector<Record> objects = {}, std::vector<Record> links = {}, int version = 7400) {
  const Record materials{"LayerElementMaterial",
                         {0},
                         {{"MappingInformationType", {"AllSame"}},
                          {"ReferenceInformationType", {"IndexToDirect"}},
                          {"Materials", {std::vector{0}}}}};
  const Record layer{"Layer", {0}, {{"LayerElement", {}, {{"Type", {"LayerElementMaterial"}}, {"TypedIndex", {0}}}}}};
  objects.push_back(object("Geometry", 1, "Mesh",
                           {{"Vertices", {std::vector<double>{0, 0, 0, 2, 0, 0, 0, 1, 0}}},
                            {"PolygonVertexIndex", {std::vector{0, 1, -3}}},
                            materials,
                            layer}));
  objects.push_back(object("Model", 2, "Mesh", {vector_property("Lcl Translation", "Lcl Translation", {0, 0, 5})}));
  objects.push_back(object("Material", 3, "", {vector_property("DiffuseColor", "Color", {1, 0.25, 0})}));
  links.insert(links.end(), {link(1, 2), link(2, 0), link(3, 2)});
  const Record settings{
      "Properties70", {}, {{"P", {"UpAxis", "int", "", "", 2}}, {"P", {"UnitScaleFactor", "double", "", "", 0.1}}}};
  return {{"FBXHeaderExtension", {}, {{"FBXVersion", {version}}}},
          {"GlobalSettings", {}, {settings}},
          {"Objects", {}, objects},
          {"Connections", {}, links}};
}

TEST(Fbx, BothFormsKeepTheirCoordinatesAxisUnitAndColour) {
  for (const std::string& file : {text_fbx(fbx()), binary_fbx(fbx())}) {
    const Model model = import(file);
    EXPECT_EQ(corners_of(model), moved({0, 0, 5}));
    EXPECT_EQ(model.up, Axis::z);
    EXPECT_EQ(model.unit, "millimeter");
    EXPECT_EQ(part_at(model, 0).material->color, Color(1, 0.25, 0, 1));
  }
}

TEST(Fbx, AnEmbeddedTextureNeedsNoCompanion) {
  const std::string png = one_pixel_png();
  const std::string file =
      binary_fbx(fbx({object("Texture", 4, "", {{"RelativeFilename", {"a.png"}}}),
                      object("Video", 5, "Clip", {{"RelativeFilename", {"a.png"}}, {"Content", {png}}})},
                     {link(5, 4), {"C", {"OP", int64_t{4}, int64_t{3}, "DiffuseColor"}}}));
  const Model model = import(replaced(file, binary_value(png), "R" + binary_value(png).substr(1)));
  EXPECT_EQ(part_at(model, 0).material->texture(TextureSlot::color).image->bytes.view(), png);
  EXPECT_EQ(warnings_of(model), "");
}

TEST(Fbx, ASkinnedMeshFollowsItsBones) {
  const auto shift = [](double x) { return std::vector<double>{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1}; };
  // The bone was bound at x = 1 and now stands at (4, 7, 0).
  const Model model = import(
      text_fbx(fbx({object("Model", 4, "LimbNode", {vector_property("Lcl Translation", "Lcl Translation", {4, 7, 0})}),
                    object("Deformer", 5, "Skin", {{"Version", {101}}}),
                    object("Deformer", 6, "Cluster",
                           {{"Indexes", {std::vector{0, 1, 2}}},
                            {"Weights", {std::vector{1.0, 1.0, 0.5}}},
                            {"Transform", {shift(-1)}},
                            {"TransformLink", {shift(1)}}})},
                   {link(4, 0), link(5, 1), link(6, 5), link(4, 6)})));
  EXPECT_EQ(corners_of(model), moved({3, 7, 0}));
}

TEST(Fbx, AnOldVersionOrALoopIsRefused) {
  const auto loop = fbx({object("Model", 4, "Null", {{"Version", {232}}})}, {link(4, 2), link(2, 4)});
  for (const std::string& file : {text_fbx(fbx({}, {}, 6100)), binary_fbx(fbx(), 6100)}) {
    EXPECT_THAT([&] { import(file); }, refused(ErrorCode::unknown_format, "export FBX 2011"));
  }
  for (const std::string& file : {text_fbx(loop), binary_fbx(loop)}) {
    EXPECT_THAT([&] { import(file); }, refused(ErrorCode::invalid_model, "contains itself"));
  }
}

std::string three_ds() {
  const auto chunk = [](uint16_t kind, const std::string& body) {
    return raw(kind) + raw<uint32_t>(body.size() + 6) + body;
  };
  const std::string mesh = chunk(0x4110, raw<uint16_t>(3) + raw(std::array<float, 9>{0, 0, 0, 2, 0, 0, 0, 1, 0})) +
                           chunk(0x4120, raw(std::array<uint16_t, 5>{1, 0, 1, 2, 0}));
  return chunk(0x4D4D,
               chunk(0x0002, raw(3)) + chunk(0x3D3D, chunk(0x4000, std::string("a\0", 2) + chunk(0x4100, mesh))));
}

std::string lightwave() {
  const auto big = [](auto value) {
    const std::string bytes = raw(value);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  const auto chunk = [&](const std::string& kind, const std::string& body) {
    return kind + big(static_cast<uint32_t>(body.size())) + body;
  };
  std::string points;
  for (const float number : {0.f, 0.f, 0.f, 2.f, 0.f, 0.f, 0.f, 1.f, 0.f}) points += big(number);
  return chunk("FORM", "LWO2" + chunk("LAYR", std::string(18, '\0')) + chunk("PNTS", points) +
                           chunk("POLS", "FACE" + std::string("\0\3\0\0\0\1\0\2", 8)));
}

std::string milkshape() {
  std::string file = "MS3D000000" + raw(4) + raw<uint16_t>(3);
  for (const glm::dvec3& corner : triangle) file += '\0' + raw(glm::vec3(corner)) + "\xFF\1";
  file += raw(std::array<uint16_t, 5>{1, 0, 0, 1, 2}) + std::string(62, '\0');
  return file + raw<uint16_t>(1) + std::string(33, '\0') + raw(std::array<uint16_t, 2>{1, 0}) + '\xFF' +
         std::string(16, '\0');
}

const std::string directx = "xof 0303txt 0032\nMesh { 3; 0;0;0;, 2;0;0;, 0;1;0;; 1; 3;0,1,2;; }\n";

TEST(OlderFormats, AreKnownByTheirContent) {
  for (const auto& [format, file] : std::map<std::string, std::string>{
           {"3ds", three_ds()}, {"lwo", lightwave()}, {"ms3d", milkshape()}, {"x", directx}}) {
    const Model model = import(file);
    EXPECT_EQ(model.format, format);
    EXPECT_THAT(corners_of(model), ::testing::UnorderedElementsAreArray(triangle)) << format;
    EXPECT_EQ(model.up, format == "3ds" ? Axis::z : Axis::y);
  }
}

TEST(Assimp, ItsOtherImportersDoNotRun) {
  const std::string ac3d =
      "AC3Db\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\nSURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n";
  EXPECT_THAT([&] { import(ac3d, "a.ac"); }, refused(ErrorCode::unknown_format));
}

TEST(Assimp, EveryTruncationIsHandled) {
  for (const std::string& file :
       {collada(one_node), text_fbx(fbx()), binary_fbx(fbx()), three_ds(), lightwave(), milkshape(), directx}) {
    expect_every_truncation_is_handled(file);
  }
}

}  // namespace
}  // namespace farframe::test
