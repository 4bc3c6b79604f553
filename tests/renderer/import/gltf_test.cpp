#include <random>

#include "renderer/import/reader.h"
#include "tests/support/gltf_writer.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Gltf, IsKnownByItsTopLevelAssetKey) {
  EXPECT_TRUE(is_gltf(R"( {"nodes": [{"name": "}\"\\"}], "asset" : {}})"));
  EXPECT_TRUE(is_gltf(R"({"asset": {"vers)"));
  for (const char* text : {R"({"nodes": [], "meshes": {"asset": {}}})", R"({"background": "asset", "nodes": []})",
                           R"({"name": "\"asset\":"})", R"([{"asset": {}}])", R"({"asset")", ""}) {
    EXPECT_FALSE(is_gltf(text)) << text;
  }
}

TEST(Gltf, ReadsTheSameHoweverItWasSaved) {
  GltfWriter file;
  const std::string text = file.text(file.data_uri());
  for (const std::string& bytes : {file.glb(), file.glb('\0'), file.glb() + "junk", text, "\xEF\xBB\xBF" + text,
                                   "{\"extras\": [NaN, -Infinity, \"caf\xE9\"],\r\n" + text.substr(1),
                                   file.text("my%20data.bin"), file.text("C:\\models\\MY DATA.bin")}) {
    const Model model = import(bytes, "a/model", MemoryFolder({{"a/my data.bin", file.binary}}));
    EXPECT_EQ(corners_of(model), GltfWriter::corners);
    EXPECT_EQ(warnings_of(model), "");
    EXPECT_EQ(model.unit, "meter");
    EXPECT_EQ(first_part(model).material, nullptr);
    EXPECT_FALSE(first_part(model).mesh->smooth_by_angle);
  }
}

template <class Coordinate, class Index>
void expect_random_meshes_read_back(std::mt19937& random) {
  for (const auto& [vertices, triangles] : {std::pair(3, 1), {250, 5}, {200, 30000}}) {
    GltfWriter file;
    const size_t lead = random() % 3, stride = 5 + random() % 3;
    std::vector<Coordinate> numbers(vertices * stride);
    for (Coordinate& number : numbers) number = static_cast<Coordinate>(static_cast<int16_t>(random()));
    std::vector<Index> indices(triangles * 3);
    Corners expected;
    for (Index& index : indices) {
      index = random() % vertices;
      const Coordinate* position = &numbers[index * stride + lead];
      expected.emplace_back(position[0], position[1], position[2]);
    }
    file.attribute("POSITION") = file.add("VEC3", numbers);
    file.json["accessors"][1].update({{"count", vertices}, {"byteOffset", lead * sizeof(Coordinate)}});
    file.json["bufferViews"][1]["byteStride"] = stride * sizeof(Coordinate);
    file.primitive()["indices"] = file.add("SCALAR", indices);
    EXPECT_EQ(corners_of(file.read()), expected);
  }
}

TEST(Gltf, RandomMeshesReadBackInEveryComponentType) {
  std::mt19937 random(1);
  expect_random_meshes_read_back<float, uint32_t>(random);
  expect_random_meshes_read_back<int8_t, uint8_t>(random);
  expect_random_meshes_read_back<uint8_t, uint16_t>(random);
  expect_random_meshes_read_back<int16_t, uint16_t>(random);
  expect_random_meshes_read_back<uint16_t, uint8_t>(random);
}

TEST(Gltf, NormalizedNumbersAreScaled) {
  GltfWriter file;
  file.attribute("POSITION") = file.add<int16_t>("VEC3", {-32768, 0, 0, 32767, 0, 0, 0, -32767, 0}, true);
  file.attribute("COLOR_0") = file.add<uint8_t>("VEC3", {255, 51, 0, 0, 0, 0, 0, 0, 0}, true);
  const Model model = file.read();
  EXPECT_EQ(corners_of(model), (Corners{{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}}));
  EXPECT_EQ(first_part(model).mesh->colors[0], Color(1, 0.2f, 0, 1));
}

TEST(Gltf, EveryModeJoinsItsVertices) {
  const std::vector<double> orders[] = {{0, 1, 2, 3}, {0, 1, 2, 3},       {0, 1, 1, 2, 2, 3, 3, 0}, {0, 1, 1, 2, 2, 3},
                                        {0, 1, 2},    {0, 1, 2, 2, 1, 3}, {0, 1, 2, 0, 2, 3}};
  GltfWriter file;
  file.attribute("POSITION") = file.add<float>("VEC3", {0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0});
  for (int mode = 0; mode < 7; ++mode) {
    file.primitive()["mode"] = mode;
    const Model model = file.read();
    std::vector<double> order;
    for (const glm::dvec3& corner : corners_of(model)) order.push_back(corner.x);
    EXPECT_EQ(order, orders[mode]) << mode;
    EXPECT_EQ(static_cast<int>(first_part(model).mesh->primitive), mode == 0 ? 1 : mode < 4 ? 2 : 3);
  }
}

TEST(Gltf, SparseValuesReplaceStoredOnesOrZeros) {
  GltfWriter file;
  nlohmann::json& accessor = file.json["accessors"][0];
  accessor["sparse"] = {{"count", 1},
                        {"indices", {{"bufferView", file.add_view(bytes_of<uint16_t>({2}))}, {"componentType", 5123}}},
                        {"values", {{"bufferView", file.add_view(bytes_of<float>({7, 8, 9}))}}}};
  EXPECT_EQ(corners_of(file.read()), (Corners{{0, 0, 0}, {1, 0, 0}, {7, 8, 9}}));
  accessor.erase("bufferView");
  EXPECT_EQ(corners_of(file.read()), (Corners{{0, 0, 0}, {0, 0, 0}, {7, 8, 9}}));
  accessor["count"] = 2;
  EXPECT_THAT(file.reading(), refused(ErrorCode::invalid_model, "element 2 of only 2"));
}

TEST(Gltf, APrimitiveKeepsOnlyItsShareOfALongVertexList) {
  GltfWriter file;
  std::vector<float> numbers(3000);
  std::iota(numbers.begin(), numbers.end(), 0);
  file.attribute("POSITION") = file.add("VEC3", numbers);
  file.primitive()["indices"] = file.add<uint16_t>("SCALAR", {501, 500, 502, 502, 500, 503});
  const Model model = file.read();
  EXPECT_EQ(first_part(model).mesh->positions.size(), 4u);
  EXPECT_EQ(corners_of(model)[5], glm::dvec3(1509, 1510, 1511));
}

TEST(Gltf, NodesPlaceSharedMeshesInTheDefaultScene) {
  GltfWriter file;
  file.json["meshes"].push_back(file.json["meshes"][0]);
  file.json["meshes"].push_back(R"({"primitives": [{"attributes": {"POSITION": 99}}]})"_json);
  file.set(R"("scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 3]}], "nodes": [{"mesh": 2},
      {"children": [2], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]},
      {"mesh": 0, "translation": [1, 0, 0], "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 3, 1]},
      {"mesh": 1}])");
  const Model model = file.read();
  EXPECT_THAT(corners_of(model),
              ElementsAre(near(1, 0, 5), near(1, 2, 5), near(-2, 0, 5), near(0, 0, 0), near(1, 0, 0), near(0, 1, 0)));
  EXPECT_EQ(flatten(*model.root)[1].part->mesh, first_part(model).mesh);
}

TEST(Gltf, AFileWithNoSceneOrNoNodesIsStillDrawn) {
  GltfWriter file;
  for (const char* key : {"scenes", "nodes"}) {
    file.json.erase(key);
    EXPECT_EQ(corners_of(file.read()), GltfWriter::corners);
  }
}

TEST(Gltf, InstancesLieWithinTheirNode) {
  GltfWriter file;
  file.json["nodes"][0]["scale"] = {2, 2, 2};
  file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", file.add<float>("VEC3", {0, 0, 1, 5, 0, 0})},
      {"ROTATION", file.add<int8_t>("VEC4", {0, 0, 0, 127, 0, 0, 127, 0}, true)}};
  EXPECT_EQ(corners_of(file.read()), (Corners{{0, 0, 2}, {2, 0, 2}, {0, 2, 2}, {10, 0, 0}, {8, 0, 0}, {10, -2, 0}}));
}

TEST(Gltf, CamerasAndLightsArePosedInModelSpace) {
  GltfWriter file;
  file.set(R"("nodes": [{"mesh": 0, "scale": [2, 2, 2], "children": [1]},
      {"name": "side", "camera": 1, "translation": [3, 0, 0], "rotation": [0, 0.70710678, 0, 0.70710678],
       "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "cameras": [{"name": "plan", "type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 9}},
                {"type": "perspective", "perspective": {"yfov": 0.785398163, "znear": 0.5}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "spot": {}}]}})");
  const Model model = file.read();
  ASSERT_EQ(model.cameras.size(), 2u);
  EXPECT_EQ(model.cameras[0].name, "plan");
  EXPECT_EQ(model.cameras[0].camera.extent, 4);
  EXPECT_FALSE(model.cameras[0].camera.pose);
  const auto& [name, camera] = model.cameras[1];
  EXPECT_EQ(name, "side");
  EXPECT_NEAR(camera.fov, 45, 1e-6);
  EXPECT_FALSE(camera.far);
  EXPECT_THAT(transform_point(camera.pose.value(), {0, 1, -1}), near(5, 1, 0));
  ASSERT_EQ(model.lights.size(), 1u);
  EXPECT_EQ(model.lights[0].type, LightType::spot);
  EXPECT_EQ(model.lights[0].intensity, 7);
  EXPECT_THAT(model.lights[0].position, near(6, 0, 0));
  EXPECT_THAT(model.lights[0].direction, near(-1, 0, 0));
}

TEST(Gltf, AFaultyAttributeOrMaterialIsAWarning) {
  GltfWriter file;
  file.attribute("NORMAL") = file.add<float>("VEC3", {0, 0, 1});
  file.primitive()["material"] = 4;
  const Model model = file.read();
  EXPECT_EQ(corners_of(model), GltfWriter::corners);
  EXPECT_THAT(warnings_of(model), HasSubstr("left out a mesh's normals"));
  EXPECT_THAT(warnings_of(model), HasSubstr("left out a material"));
}

TEST(Gltf, WhatCannotBeDrawnIsRefusedWithItsCause) {
  const std::tuple<const char*, const char*, ErrorCode, const char*> cases[] = {
      {"/accessors/0/count", "4", ErrorCode::invalid_model, "accessors[0] counts 4"},
      {"/accessors/0/count", "-1", ErrorCode::invalid_model, "\"count\" of accessors[0]"},
      {"/accessors/0/type", "\"VEC2\"", ErrorCode::invalid_model, "needs 3 numbers"},
      {"/bufferViews/0/byteOffset", "4", ErrorCode::invalid_model, "byte 40"},
      {"/nodes/0/children", "[0]", ErrorCode::invalid_model, "nodes[0] is its own ancestor"},
      {"/nodes/0/mesh", "null", ErrorCode::empty_model, ""},
      {"/extensionsRequired", R"(["ACME_mesh_packing"])", ErrorCode::invalid_model, "ACME_mesh_packing"},
      {"/asset/version", "\"1.0\"", ErrorCode::unknown_format, "glTF 1.0"},
      {"/asset/version", "1", ErrorCode::unknown_format, "glTF 1.0"},
      {"/accessors/0", R"({"type": "VEC3", "componentType": 5126, "count": 1e7})", ErrorCode::limit_exceeded, "MiB"}};
  for (const auto& [pointer, value, code, cause] : cases) {
    GltfWriter file;
    file.json[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
    EXPECT_THAT(file.reading(), refused(code, cause)) << pointer;
  }
  GltfWriter file;
  EXPECT_THAT([&] { import(file.text("gone.bin")); }, refused(ErrorCode::invalid_model, "gone.bin"));
  EXPECT_THAT([&] { import(file.glb().replace(4, 1, "\1")); }, refused(ErrorCode::unknown_format, "glTF 1.0"));
  EXPECT_THAT([] { import("{\"asset\": {},\n\n\"nodes\": [,]}"); }, refused(ErrorCode::invalid_model, "line 3"));
  file.primitive()["indices"] = file.add<uint8_t>("SCALAR", {0, 1, 3});
  EXPECT_THAT(file.reading(), refused(ErrorCode::invalid_model, "meshes[0], index 3"));
}

TEST(Gltf, DeepAndExplodingTreesAreRefused) {
  for (const auto& [depth, copies] : {std::pair(300, 1), {60, 2}}) {
    GltfWriter file;
    // Each node is a root too, lowest first, so that none is first reached by a long path.
    for (int node = 1; node < depth; ++node) {
      file.json["scenes"][0]["nodes"].push_back(file.append("nodes", {{"children", std::vector(copies, node - 1)}}));
    }
    EXPECT_THAT(file.reading(), refused(ErrorCode::limit_exceeded));
  }
}

TEST(Gltf, EveryTruncationIsHandled) {
  const GltfWriter file;
  expect_every_truncation_is_handled(file.glb(), "a.glb");
  expect_every_truncation_is_handled(file.text(file.data_uri()), "a.gltf");
}

}  // namespace
}  // namespace farframe::test
