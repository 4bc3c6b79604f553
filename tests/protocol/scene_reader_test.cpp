#include "protocol/scene/scene_reader.h"

#include <gmock/gmock.h>

#include "protocol/json/patch.h"

namespace farframe {
namespace {

using ::testing::Pair;

// Every source is one model of a thousand nodes.
struct ManyNodes : Sources {
  ManyNodes() {
    Node root;
    for (int i = 0; i < 1000; ++i) root.children.push_back(share({}));
    only = std::make_shared<const Model>(Model{share(std::move(root))});
  }
  std::shared_ptr<const Model> model(std::string_view, const ModelOptions&) override { return only; }
  std::shared_ptr<const EncodedImage> image(std::string_view, const std::string&) override { return nullptr; }

  std::shared_ptr<const Model> only;
};

// The error's code and place.
std::pair<ErrorCode, std::string> refusal(const Json& document) {
  ManyNodes sources;
  Warnings warnings;
  try {
    SceneReader(sources).read(document, {}, warnings);
  } catch (const Error& error) {
    return {error.code(), error.pointer().value_or("nowhere")};
  }
  return {ErrorCode::render_failed, "accepted"};
}

// Each copy of `from` into the list `into`, which lies within it, doubles it.
Json doubled(std::string_view scene, const std::string& from, const std::string& into, size_t times) {
  const Json copy = Json::Object{{"op", "copy"}, {"from", from}, {"path", into + "/-"}};
  return apply_patch(Json::parse(scene), Field(Json::Array(times, copy)));
}

TEST(SceneReader, NodesThatAPatchMultipliedAreRefusedBeforeTheyAreMade) {
  const auto scene = [](size_t times) {
    return doubled(R"({"nodes": [{"children": []}]})", "/nodes/0", "/nodes/0/children", times);
  };
  EXPECT_EQ(refusal(scene(8)).second, "accepted");
  EXPECT_THAT(refusal(scene(22)), Pair(ErrorCode::limit_exceeded, "/nodes"));
}

TEST(SceneReader, AMeshsPiecesAndAModelsRepaintedNodesCountAsNodes) {
  Json::Array faces;
  for (int i = 0; i < 1000; ++i) {
    faces.push_back(Json::parse(fmt::format(R"({{"indices": [0, 1, 2], "material": {{"opacity": {}}}}})", i / 1e3)));
  }
  const Json mesh = with_member(Json::parse(R"({"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0]})"), "faces", faces);
  // These leave room for ten thousand more, and are only read if the others pass.
  const Json filler = Json::Object{{"children", Json::Array(1'990'000)}};
  for (const char* node : {R"({"mesh": "a"})", R"({"model": "a", "material": {}})"}) {
    const auto scene = [&](size_t copies) {
      Json::Array nodes;
      for (size_t i = 0; i < copies; ++i) nodes.push_back(Json::parse(node));
      nodes.push_back(filler);
      return Json(Json::Object{{"meshes", Json::Object{{"a", mesh}}}, {"nodes", nodes}});
    };
    EXPECT_EQ(refusal(scene(9)).second, "/nodes/9/children/0") << node;
    EXPECT_THAT(refusal(scene(11)), Pair(ErrorCode::limit_exceeded, "/nodes")) << node;
  }
}

// Written out, each of these would take gigabytes.
TEST(SceneReader, AValueThatAPatchMultipliedIsRefusedWhereItStands) {
  EXPECT_THAT(refusal(doubled(R"({"nodes": [], "exposure": [0]})", "/exposure", "/exposure", 26)),
              Pair(ErrorCode::invalid_scene, "/exposure"));
  const std::string place = "/nodes/0/mesh/faces/0/material/roughness";
  const char* scene = R"({"nodes": [{"mesh": {"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0],
                                              "faces": [{"indices": [0, 1, 2], "material": {"roughness": [0]}}]}}]})";
  EXPECT_THAT(refusal(doubled(scene, place, place, 26)), Pair(ErrorCode::invalid_scene, place));
}

}  // namespace
}  // namespace farframe
