#include <gtest/gtest.h>

#include "base/data_uri.h"
#include "base/limits.h"
#include "renderer/geometry/shapes.h"
#include "renderer/scene/node.h"

namespace farframe {
namespace {

std::string text_of(const std::optional<Bytes>& bytes) {
  return bytes ? std::string(bytes->view()) : "refused";
}

TEST(Base64, ReadsEveryLengthWithOrWithoutPadding) {
  for (const auto& [encoded, plain] : {std::pair{"", ""},
                                       {"Qw==", "C"},
                                       {"Qw", "C"},
                                       {"Q3U=", "Cu"},
                                       {"Q3U", "Cu"},
                                       {"Q3Vi", "Cub"},
                                       {"Q3Vi\r\n ZQ==\n", "Cube"},
                                       {"+/+/", "\xfb\xff\xbf"},
                                       {"-_-_", "\xfb\xff\xbf"}}) {
    EXPECT_EQ(text_of(decode_base64(encoded)), plain) << encoded;
  }
}

TEST(Base64, ABreakOrAFlawCountsAnywhereInALongText) {
  const std::string encoded = "VGhlIHF1aWNrIGJyb3duIGZveCBqdW1wcyBvdmVyIGl0Lg";
  for (size_t at = 0; at <= encoded.size(); ++at) {
    EXPECT_EQ(text_of(decode_base64(std::string(encoded).insert(at, "\r\n"))), "The quick brown fox jumps over it.")
        << at;
    EXPECT_FALSE(decode_base64(std::string(encoded).insert(at, "*"))) << at;
  }
}

TEST(Base64, RefusesOtherText) {
  for (const char* text : {"Q", "Q3ViZ", "Q3*i", "Qw==Qw==", "Q3V\xc3\xa9"}) EXPECT_FALSE(decode_base64(text)) << text;
}

TEST(DataUri, HoldsBase64OrPercentEscapes) {
  EXPECT_EQ(text_of(decode_data_uri("DATA:image/png;BASE64,Q3U%3D")), "Cu");
  EXPECT_EQ(text_of(decode_data_uri("data:,a%20b,c")), "a b,c");
  EXPECT_EQ(text_of(decode_data_uri("data:image/png;base64")), "refused");
  EXPECT_EQ(text_of(decode_data_uri("file:,a")), "refused");
}

TEST(Color, EveryNotationGivesLinearLightAndStraightAlpha) {
  // sRGB's 0.4 and 0.2 are 0.13287 and 0.03310 of the light.
  const Color opaque(0.13287, 0.03310, 0.31855, 1), faint(glm::vec3(opaque), 0.8);
  for (const auto& [text, expected] : {std::pair{"#639", opaque},
                                       {"663399", opaque},
                                       {"RebeccaPurple", opaque},
                                       {"0.4, 0.2, 0.6", opaque},
                                       {"#639C", faint},
                                       {"#663399cc", faint},
                                       {"0.4,0.2,0.6,0.8", faint}}) {
    EXPECT_LT(distance(parse_color(text).value_or(Color(0)), expected), 1e-4) << text;
  }
}

TEST(Color, RefusesOtherText) {
  for (const char* text :
       {"", "#", "#12", "#12345", "#ggg", "reddish", "1,0", "1,0,2", "0,0,-1", "0,0,0,0,0", "nan,0,0"})
    EXPECT_FALSE(parse_color(text)) << text;
}

TEST(Color, TheSrgbCurveHasAStraightFootAndAnInverse) {
  EXPECT_NEAR(srgb_to_linear(0.02f), 0.02 / 12.92, 1e-8);
  EXPECT_NEAR(srgb_to_linear(0.5f), 0.214041, 1e-6);
  for (int level = 0; level < 256; ++level)
    EXPECT_NEAR(linear_to_srgb(srgb_to_linear(static_cast<float>(level) / 255)) * 255, level, 1e-3);
}

Node holding(Shape shape) {
  Warnings warnings;
  return {.parts = {{finish_mesh(make_shape(shape), warnings)}}};
}

// `levels` nodes above the leaf, each with `copies` of the next.
Node tower(Node leaf, int levels, size_t copies) {
  for (int i = 0; i < levels; ++i) leaf = {.children = std::vector(copies, share(leaf))};
  return leaf;
}

void expect_past_limit(const Node& root, size_t limit) {
  try {
    ADD_FAILURE() << "made " << flatten(root).size() << " instances";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::limit_exceeded);
    EXPECT_NE(std::string(error.what()).find(fmt::format(" {} ", limit)), std::string::npos) << error.what();
  }
}

TEST(Flatten, MakesAnInstanceForEachWayToASharedNode) {
  EXPECT_EQ(flatten(tower(holding(Shape::plane), 3, 5)).size(), 125);
}

TEST(Flatten, RefusesTooManyNodesWithoutVisitingThem) {
  expect_past_limit(tower(holding(Shape::plane), 80, 2), limits::nodes);
}

TEST(Flatten, RefusesTooManyTriangles) {
  const Node ball = holding(Shape::sphere);
  const size_t most = limits::primitives / ball.parts[0].mesh->primitive_count();
  EXPECT_EQ(flatten(tower(ball, 1, most)).size(), most);
  expect_past_limit(tower(ball, 1, most + 1), limits::primitives);
}

TEST(Flatten, TakesADeepModelInADeepSceneAndNoMore) {
  EXPECT_EQ(flatten(tower(holding(Shape::plane), 2 * limits::node_depth, 1)).size(), 1);
  expect_past_limit(tower(holding(Shape::plane), 3 * limits::node_depth, 1), limits::node_depth);
}

TEST(Flatten, CountsTheDepthOfASharedNodeAtItsDeepestUse) {
  const NodePtr deep = share(tower(holding(Shape::plane), 400, 1));
  expect_past_limit({.children = {deep, share(tower({.children = {deep}}, 400, 1))}}, limits::node_depth);
}

TEST(Flatten, HiddenNodesCountForNothing) {
  Node crowd = tower(holding(Shape::plane), 1, limits::nodes / 2);
  crowd.visible = false;
  EXPECT_TRUE(flatten(tower(crowd, 1, 10)).empty());
}

TEST(Flatten, RefusesTransformsThatMultiplyToInfinity) {
  Node leaf = holding(Shape::plane);
  leaf.transform = scale_matrix(glm::dvec3(1e200));
  EXPECT_THROW(flatten({.transform = leaf.transform, .children = {share(leaf)}}), Error);
}

}  // namespace
}  // namespace farframe
