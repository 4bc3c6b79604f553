#include <variant>

#include <fmt/format.h>

#include "tests/renderer/import/one_triangle.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// An FBX record, which can be written in either form.
struct Record {
  using Value = std::variant<int, int64_t, double, std::string, std::vector<int>, std::vector<double>>;
  std::string name;
  std::vector<Value> values;
  std::vector<Record> children;
};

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

Record properties(const std::map<std::string, std::vector<double>>& values) {
  Record list{"Properties70"};
  for (const auto& [name, numbers] : values) {
    list.children.push_back({"P", {name, "", "", "A"}});
    for (const double number : numbers) list.children.back().values.emplace_back(number);
  }
  return list;
}

Record link(int64_t child, int64_t parent, const std::string& property) {
  return {"C", {"OP", child, parent, property}};
}

// The triangle with a material of these values, and with a.png and then b.png in these slots.
std::string with_material(const std::map<std::string, std::vector<double>>& values,
                          const std::vector<std::string>& slots = {}) {
  std::vector objects{object("Material", 4, "", {properties(values)})};
  std::vector links{link(4, 2)};
  for (int i = 0; i < std::ssize(slots); ++i) {
    objects.push_back(object("Texture", 5 + i, "", {{"RelativeFilename", {i == 0 ? "a.png" : "b.png"}}}));
    links.push_back(link(5 + i, 4, slots[i]));
  }
  return text_fbx(fbx(objects, links));
}

TEST(Fbx, TransparencyIsReadAsEachProgramWritesIt) {
  EXPECT_FLOAT_EQ(material_of(with_material({{"TransparencyFactor", {0.6}}})).opacity, 0.4);
  EXPECT_FLOAT_EQ(material_of(with_material({{"TransparencyFactor", {1}}})).opacity, 1);
  EXPECT_FLOAT_EQ(
      material_of(with_material({{"TransparencyFactor", {1}}, {"TransparentColor", {0.25, 0.25, 0.25}}})).opacity,
      0.75);
  EXPECT_FLOAT_EQ(material_of(with_material({{"TransparencyFactor", {1}}, {"Opacity", {0.3}}})).opacity, 0.3);
  const std::string switched_off =
      with_material({{"3dsMax|extension|transmission", {1}}, {"3dsMax|extension|enableTransmission", {0}}});
  EXPECT_FLOAT_EQ(material_of(switched_off).opacity, 1);
  EXPECT_EQ(material_of(with_material({{"EmissiveColor", {1, 1, 1}}, {"EmissiveFactor", {0}}})).emissive, glm::vec3(0));
}

TEST(Fbx, RenderersSlotsAreKnown) {
  for (const char* slot :
       {"DiffuseColor", "3dsMax|maps|texmap_diffuse", "3dsMax|CoronaMtlPb|texmapDiffuse", "Maya|baseColor",
        "Maya|diffuse_color", "3dsMax|Parameters|base_color_map", "Maya|TEX_color_map"}) {
    const Texture texture = material_of(with_material({}, {slot})).texture(TextureSlot::color);
    EXPECT_TRUE(texture.image && texture.ignores_alpha) << slot;
  }
  const Material physical = material_of(with_material({}, {"Maya|TEX_metallic_map", "3dsMax|main|Roughness_Map"}));
  EXPECT_EQ(physical.texture(TextureSlot::metallic).image->name, "a.png");
  EXPECT_EQ(physical.texture(TextureSlot::metallic_roughness).image->name, "b.png");
  EXPECT_FALSE(material_of(with_material({{"Maya|use_color_map", {0}}}, {"Maya|TEX_color_map"}))
                   .texture(TextureSlot::color)
                   .image);
  const std::string cut_out = replaced(with_material({}, {"DiffuseColor", "TransparentColor"}), "b.png", "a.png");
  EXPECT_FALSE(material_of(cut_out).texture(TextureSlot::color).ignores_alpha);
}

TEST(Fbx, ACameraKeepsItsField) {
  const Record lens = properties({{"FieldOfView", {90}}, {"AspectWidth", {200}}, {"AspectHeight", {100}}});
  const Model model = import(text_fbx(
      fbx({object("Model", 4, "Camera", {}), object("NodeAttribute", 5, "Camera", {lens})}, {link(4, 0), link(5, 4)})));
  EXPECT_NEAR(model.cameras.at(0).camera.fov, 53.1301, 1e-3);
  EXPECT_EQ((*model.cameras[0].camera.pose)[2], glm::dvec4(-1, 0, 0, 0));
}

TEST(Fbx, NodesWithMeshesUnderThemAreGroups) {
  const Model model = import(text_fbx(fbx({object("Model", 4, "Null", {}), object("Model", 5, "Mesh", {}),
                                           object("Model", 6, "Mesh", {}), object("Model", 7, "Null", {})},
                                          {link(4, 0), link(5, 4), link(6, 5), link(7, 4), link(1, 5), link(1, 6)})));
  const std::function<std::string(const Node&)> outline = [&](const Node& node) {
    std::string text = node.name + (node.parts.empty() ? "" : "*");
    for (const NodePtr& child : node.children) text += "(" + outline(*child) + ")";
    return text;
  };
  EXPECT_EQ(outline(*model.root), "(object4(object5(object5*)(object6*)))(object2*)");
}

TEST(Fbx, ACollisionHullIsLeftOut) {
  const std::string file = text_fbx(fbx({object("Model", 4, "Mesh", {})}, {link(4, 0), link(1, 4)}));
  EXPECT_EQ(corners_of(import(replaced(file, "object4", "UCX_object2"))), moved({0, 0, 5}));
}

// One component of a property runs from 0 to `last` in two seconds. `flags` say how.
std::vector<Record> animated(std::vector<Record> objects, std::vector<Record> links, int64_t target,
                             const std::string& property, const std::string& component, double last, int flags = 4) {
  objects.insert(objects.end(), {object("AnimationStack", 19, "", {}), object("AnimationStack", 20, "", {}),
                                 object("AnimationLayer", 21, "", {}), object("AnimationCurveNode", 22, "", {}),
                                 object("AnimationCurve", 23, "",
                                        {{"KeyTime", {std::vector{0.0, 2 * 46186158000.0}}},
                                         {"KeyValueFloat", {std::vector{0.0, last}}},
                                         {"KeyAttrFlags", {std::vector{flags}}},
                                         {"KeyAttrDataFloat", {std::vector{0, 0, 0, 0}}},
                                         {"KeyAttrRefCount", {std::vector{2}}}})});
  links.insert(links.end(), {link(21, 20), link(22, 21), link(22, target, property), link(23, 22, component)});
  return fbx(objects, links);
}

TEST(Fbx, TimeFollowsEachKindOfCurve) {
  // Stepped, linear and cubic. A quarter of the way, a cubic that is level at both ends has risen by 5/32.
  for (const auto& [flags, x] : std::map<int, double>{{2, 0}, {4, 2}, {8, 1.25}}) {
    const auto records = animated({}, {}, 2, "Lcl Translation", "d|X", 8, flags);
    for (const std::string& file : {text_fbx(records), binary_fbx(records)}) {
      EXPECT_THAT(import(file).animations, ElementsAre("object20"));
      EXPECT_THAT(import(file).durations, ElementsAre(2));
      EXPECT_THAT(corners_at(file, 0.5), are_near(moved({x, 0, 5}))) << flags;
      EXPECT_THAT(corners_at(file, 3), are_near(moved({8, 0, 5}))) << flags;
    }
  }
}

TEST(Fbx, ANodeTurnsAboutItsPivot) {
  const std::string file = text_fbx(animated({}, {}, 2, "Lcl Rotation", "d|Z", 180));
  const std::string pivoted =
      replaced(file, "P: \"Lcl Translation\"", "P: \"RotationPivot\",\"\",\"\",\"\",2,0,0\nP: \"Lcl Translation\"");
  EXPECT_THAT(corners_at(pivoted, 1), are_near({{2, -2, 5}, {2, 0, 5}, {1, -2, 5}}));
}

TEST(Fbx, ABlendShapeFollowsItsChannel) {
  const Record shape =
      object("Geometry", 6, "Shape", {{"Indexes", {std::vector{2}}}, {"Vertices", {std::vector{0.0, 4.0, 0.0}}}});
  const std::string file =
      binary_fbx(animated({object("Deformer", 4, "BlendShape", {}),
                           object("Deformer", 5, "BlendShapeChannel", {{"DeformPercent", {25.0}}}), shape},
                          {link(4, 1), link(5, 4), link(6, 5)}, 5, "DeformPercent", "d|DeformPercent", 100));
  EXPECT_EQ(corners_of(import(file)).at(2), glm::dvec3(0, 2, 5));
  EXPECT_EQ(corners_at(file, 1).at(2), glm::dvec3(0, 3, 5));
}

TEST(Fbx, EveryTruncationIsHandled) {
  for (const std::string& file : {text_fbx(fbx()), binary_fbx(fbx())}) expect_every_truncation_is_handled(file);
}

}  // namespace
}  // namespace farframe::test
