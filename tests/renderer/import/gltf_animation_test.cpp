#include "tests/support/gltf_writer.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Adds an animation with keys at 1 and 3 seconds.
void animate(GltfWriter& file, const std::string& path, const std::string& interpolation,
             const std::vector<float>& values, int node = 0) {
  const size_t input = file.add<float>("SCALAR", {1, 3});
  const size_t output = file.add(path == "weights" ? "SCALAR" : path == "rotation" ? "VEC4" : "VEC3", values);
  nlohmann::json animation = {{"name", interpolation}};
  animation["samplers"][0] = {{"input", input}, {"output", output}, {"interpolation", interpolation}};
  animation["channels"][0] = {{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}};
  file.append("animations", animation);
}

// Corner 0 follows joint 0, corner 1 both joints, and corner 2 joint 1. Joint 1 was bound at (0, 1, 0).
GltfWriter skinned_file() {
  GltfWriter file;
  file.set(R"("scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0, "translation": [100, 0, 0]},
      {"translation": [0, 0, 1], "children": [2]}, {"translation": [0, 3, 0]}], "skins": [{"joints": [1, 2]}])");
  std::vector<float> matrices(32);
  for (const int place : {0, 5, 10, 15, 16, 21, 26, 31}) matrices[place] = 1;
  matrices[29] = -1;
  file.json["skins"][0]["inverseBindMatrices"] = file.add("MAT4", matrices);
  file.attribute("NORMAL") = file.add<float>("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1});
  file.attribute("JOINTS_0") = file.add<uint8_t>("VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 1, 9, 9, 9});
  file.attribute("WEIGHTS_0") = file.add<uint8_t>("VEC4", {255, 0, 0, 0, 127, 0, 0, 0, 255, 0, 0, 0}, true);
  file.attribute("JOINTS_1") = file.add<uint16_t>("VEC4", std::vector<uint16_t>(12, 1));
  file.attribute("WEIGHTS_1") = file.add<uint8_t>("VEC4", {0, 0, 0, 0, 0, 127, 0, 0, 0, 0, 0, 0}, true);
  return file;
}

TEST(GltfAnimation, EachInterpolationIsFollowedAndHoldsAtItsEnds) {
  GltfWriter file;
  file.json["nodes"][0]["translation"] = {-1, 0, 0};
  animate(file, "translation", "LINEAR", {0, 0, 0, 8, 0, 0});
  animate(file, "translation", "STEP", {0, 0, 0, 8, 0, 0});
  // x = (time - 1)^3 and y = time - 1.
  animate(file, "translation", "CUBICSPLINE", {9, 9, 9, 0, 0, 0, 0, 1, 0, 12, 1, 0, 8, 2, 0, 9, 9, 9});
  const auto origin = [&](const ModelOptions& options) { return corners_of(file.read(options))[0]; };
  EXPECT_THAT(origin({}), near(-1, 0, 0));
  EXPECT_THAT(origin({0}), near(0, 0, 0));
  EXPECT_THAT(origin({1.5}), near(2, 0, 0));
  EXPECT_THAT(origin({99}), near(8, 0, 0));
  EXPECT_THAT(origin({2.9, "STEP"}), near(0, 0, 0));
  EXPECT_THAT(origin({3, "1"}), near(8, 0, 0));
  EXPECT_THAT(origin({1.5, "CUBICSPLINE"}), near(0.125, 0.5, 0));
  EXPECT_THAT(file.read().animations, ElementsAre("LINEAR", "STEP", "CUBICSPLINE"));
  EXPECT_THAT(file.reading({1, "walk"}), refused(ErrorCode::invalid_option, R"x(1 ("STEP") or 2 ("CUBICSPLINE"))x"));
}

TEST(GltfAnimation, RotationsTurnEvenlyTheShortWay) {
  GltfWriter file;
  animate(file, "rotation", "LINEAR", {0, 0, 0, 1, 0, 0, -0.8660254f, -0.5f});
  EXPECT_THAT(corners_of(file.read({1.5}))[1], near(0.8660254, 0.5, 0));
}

TEST(GltfAnimation, MorphWeightsComeFromTheAnimationThenTheNodeThenTheMesh) {
  GltfWriter file;
  file.primitive()["targets"][0]["POSITION"] = file.add<float>("VEC3", {4, 0, 0, 0, 0, 0, 0, 0, 0});
  file.primitive()["targets"][1]["POSITION"] = file.add<float>("VEC3", {0, 0, 4, 0, 0, 0, 0, 0, 0});
  file.json["meshes"][0]["weights"] = {0.5, 0};
  EXPECT_THAT(corners_of(file.read())[0], near(2, 0, 0));
  file.json["nodes"][0]["weights"] = {0, 0};
  EXPECT_THAT(corners_of(file.read())[0], near(0, 0, 0));
  animate(file, "weights", "LINEAR", {1, 0, 0, 1});
  EXPECT_THAT(corners_of(file.read({1.5}))[0], near(3, 0, 1));
}

TEST(GltfAnimation, JointsPlaceASkinWhateverItsNodeSays) {
  GltfWriter file = skinned_file();
  animate(file, "rotation", "STEP", {1, 0, 0, 0, 1, 0, 0, 0}, 2);
  const Model stored = file.read();
  EXPECT_THAT(corners_of(stored), ElementsAre(near(0, 0, 1), near(1, 1, 1), near(0, 3, 1)));
  EXPECT_EQ(warnings_of(stored), "");
  const Model turned = file.read({0});
  EXPECT_THAT(corners_of(turned), ElementsAre(near(0, 0, 1), near(1, 2, 1), near(0, 3, 1)));
  EXPECT_THAT(first_part(turned).mesh->normals[2], near(0, 0, -1));
}

TEST(GltfAnimation, AFaultySkinLeavesTheMeshAsItIsStored) {
  GltfWriter file = skinned_file();
  file.json["skins"][0]["joints"] = {1, 7};
  const Model model = file.read();
  EXPECT_THAT(corners_of(model)[0], near(100, 0, 0));
  EXPECT_THAT(warnings_of(model), HasSubstr("left out a skin"));
}

TEST(GltfAnimation, AnyOneWrongValueIsReadOrRefused) {
  GltfWriter file = skinned_file();
  file.primitive()["targets"][0]["POSITION"] = 0;
  animate(file, "weights", "CUBICSPLINE", {0, 0, 0, 0, 1, 0});
  size_t refusals = 0;
  const nlohmann::json leaves = file.json.flatten();
  for (const auto& leaf : leaves.items()) {
    for (const nlohmann::json& wrong : R"([null, 0, 1, 5, 4294967296, "x"])"_json) {
      GltfWriter broken = file;
      broken.json[nlohmann::json::json_pointer(leaf.key())] = wrong;
      try {
        broken.read({2});
      } catch (const Error&) {
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, 0u);
}

}  // namespace
}  // namespace farframe::test
