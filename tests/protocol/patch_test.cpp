#include "protocol/json/patch.h"

#include <gtest/gtest.h>

namespace farframe {
namespace {

constexpr std::string_view original = R"({"a": [1, 2, 3], "b": {"c": "x"}})";

Json patched(const Json& document, std::string_view operations) {
  return apply_patch(document, Field(Json::parse(fmt::format("[{}]", operations))));
}

// The error's code and place.
std::pair<ErrorCode, std::string> refusal(const Json& document, std::string_view operations) {
  try {
    patched(document, operations);
  } catch (const Error& error) {
    return {error.code(), error.pointer().value_or("nowhere")};
  }
  return {ErrorCode::render_failed, "accepted"};
}

TEST(Patch, EachOperationDoesWhatRfc6902Says) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"op": "add", "path": "/b/d", "value": null})", R"({"a": [1, 2, 3], "b": {"c": "x", "d": null}})"},
      {R"({"op": "add", "path": "/b", "value": 0})", R"({"a": [1, 2, 3], "b": 0})"},
      {R"({"op": "add", "path": "/a/1", "value": [9]})", R"({"a": [1, [9], 2, 3], "b": {"c": "x"}})"},
      {R"({"op": "add", "path": "/a/3", "value": 9})", R"({"a": [1, 2, 3, 9], "b": {"c": "x"}})"},
      {R"({"op": "add", "path": "/a/-", "value": 9, "note": 0})", R"({"a": [1, 2, 3, 9], "b": {"c": "x"}})"},
      {R"({"op": "add", "path": "/b/~01~1", "value": 9})", R"({"a": [1, 2, 3], "b": {"c": "x", "~1/": 9}})"},
      {R"({"op": "add", "path": "/b/", "value": 9})", R"({"a": [1, 2, 3], "b": {"c": "x", "": 9}})"},
      {R"({"op": "remove", "path": "/a/0"})", R"({"a": [2, 3], "b": {"c": "x"}})"},
      {R"({"op": "remove", "path": "/b/c"})", R"({"a": [1, 2, 3], "b": {}})"},
      {R"({"op": "replace", "path": "/a/1", "value": 9})", R"({"a": [1, 9, 3], "b": {"c": "x"}})"},
      {R"({"op": "replace", "path": "", "value": [9]})", "[9]"},
      {R"({"op": "move", "from": "/a/0", "path": "/a/2"})", R"({"a": [2, 3, 1], "b": {"c": "x"}})"},
      {R"({"op": "move", "from": "/b/c", "path": "/b"})", R"({"a": [1, 2, 3], "b": "x"})"},
      {R"({"op": "move", "from": "/b", "path": "/bb"})", R"({"a": [1, 2, 3], "bb": {"c": "x"}})"},
      {R"({"op": "copy", "from": "/b", "path": "/b/d"})", R"({"a": [1, 2, 3], "b": {"c": "x", "d": {"c": "x"}}})"},
      {R"({"op": "test", "path": "", "value": {"b": {"c": "x"}, "a": [1.0, 2, 3]}})", original.data()},
  };
  for (const auto& [operation, expected] : cases) {
    const Json result = patched(Json::parse(original), operation);
    EXPECT_TRUE(result == Json::parse(expected)) << operation << " gave " << result.dump();
  }
}

TEST(Patch, EditsFollowItemsThatMoveAndLeaveCopiesAlone) {
  const Json result = patched(Json::parse("[[1], [2]]"), R"(
      {"op": "add", "path": "/1/-", "value": 3}, {"op": "add", "path": "/0", "value": [0]},
      {"op": "copy", "from": "/2", "path": "/-"}, {"op": "add", "path": "/2/-", "value": 4},
      {"op": "remove", "path": "/1"}, {"op": "replace", "path": "/1/0", "value": 5})");
  EXPECT_TRUE(result == Json::parse("[[0], [5, 3, 4], [2, 3]]")) << result.dump();
}

TEST(Patch, AFailurePointsIntoThePatchAndUndoesEarlierOperations) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"op": "add", "path": "/a/4", "value": 0})", "/1/path"},
      {R"({"op": "add", "path": "/z/y", "value": 0})", "/1/path"},
      {R"({"op": "add", "path": "/b/c/d", "value": 0})", "/1/path"},
      {R"({"op": "add", "path": "a", "value": 0})", "/1/path"},
      {R"({"op": "add", "path": "/~2", "value": 0})", "/1/path"},
      {R"({"op": "add", "path": "/z"})", "/1"},
      {R"({"op": "remove", "path": "/a/-"})", "/1/path"},
      {R"({"op": "remove", "path": "/a/01"})", "/1/path"},
      {R"({"op": "remove", "path": "/a/-1"})", "/1/path"},
      {R"({"op": "replace", "path": "/z", "value": 0})", "/1/path"},
      {R"({"op": "move", "from": "/b", "path": "/b/d"})", "/1/path"},
      {R"({"op": "copy", "from": "/z", "path": "/y"})", "/1/from"},
      {R"({"op": "test", "path": "/a/1", "value": "2"})", "/1"},
      {R"({"op": "merge", "path": "/a"})", "/1/op"},
  };
  const Json document = Json::parse(original);
  for (const auto& [operation, place] : cases) {
    EXPECT_EQ(refusal(document, R"({"op": "replace", "path": "/a/0", "value": 7}, )" + std::string(operation)),
              std::pair(ErrorCode::invalid_scene, std::string(place)))
        << operation;
    EXPECT_TRUE(document == Json::parse(original));
  }
}

TEST(Patch, SharesWhatItDidNotChange) {
  const Json before = Json::parse(R"({"edited": [[1], [2]], "moved": [3], "tested": {"c": [4]}, "left": [5]})");
  const Json after = patched(before, R"(
      {"op": "replace", "path": "/edited/0/0", "value": 9}, {"op": "move", "from": "/moved", "path": "/here"},
      {"op": "test", "path": "/tested", "value": {"c": [4]}})");
  EXPECT_NE(after.find("edited")->identity(), before.find("edited")->identity());
  EXPECT_EQ(after.find("edited")->array()->at(1).identity(), before.find("edited")->array()->at(1).identity());
  EXPECT_EQ(after.find("here")->identity(), before.find("moved")->identity());
  for (const char* key : {"tested", "left"}) EXPECT_EQ(after.find(key)->identity(), before.find(key)->identity());
}

std::string repeated(const std::string& operation, int times) {
  std::string operations = operation;
  for (int i = 1; i < times; ++i) operations += "," + operation;
  return operations;
}

TEST(Patch, RefusesToGrowWithoutEnd) {
  const std::string doubling = R"({"op": "copy", "from": "", "path": "/-"})";
  EXPECT_EQ(patched(Json::parse("[1]"), repeated(doubling, 10)).array()->size(), 11);
  EXPECT_EQ(refusal(Json::parse("[1]"), repeated(doubling, 100)).first, ErrorCode::limit_exceeded);

  const std::string nesting = R"({"op": "copy", "from": "", "path": "/a"})";
  EXPECT_EQ(patched(Json::parse("{}"), repeated(nesting, 100)).depth(), 101);
  EXPECT_EQ(refusal(Json::parse("{}"), repeated(nesting, 1000)).first, ErrorCode::limit_exceeded);
}

}  // namespace
}  // namespace farframe
