#include "renderer/import/files/companions.h"

#include "tests/support/models.h"

namespace farframe::test {
namespace {

using namespace std::string_literals;

// The path that `reference` leads to from "x/model.obj", or "".
std::string resolved(const std::string& reference, const std::vector<std::string>& paths) {
  std::map<std::string, std::string> files;
  for (const std::string& path : paths) files[path] = "content";
  MemoryFolder folder(files);
  const auto file = Companions(folder).find(reference, "x/model.obj");
  return file ? file->path : "";
}

TEST(Companions, FindsAFileHoweverItsAuthorWroteIt) {
  for (const char* reference :
       {"maps/a b.png", "./maps//a b.png", "maps\\a b.png", "..\\x\\maps\\a b.png", "MAPS/A B.PNG", "maps/a%20b.png",
        " \"maps/a b.png\" ", "C:\\Users\\me\\maps\\a b.png", "/home/me/maps/a b.png", "file:///C:/maps/a%20b.png"}) {
    EXPECT_EQ(resolved(reference, {"a b.png", "x/maps/a b.png", "x/other/a b.png"}), "x/maps/a b.png") << reference;
  }
}

TEST(Companions, PrefersTheExactSpellingThenTheNearestFolder) {
  EXPECT_EQ(resolved("a.png", {"x/A.png", "x/a.png"}), "x/a.png");
  EXPECT_EQ(resolved("a%20b.png", {"x/a b.png", "x/a%20b.png"}), "x/a%20b.png");
  EXPECT_EQ(resolved("a.png", {"w/maps/a.png", "x/maps/a.png"}), "x/maps/a.png");
  EXPECT_EQ(resolved("b.png", {"x/a.png"}), "");
}

TEST(Companions, SeesThroughCodePagesAndUnicodeForms) {
  const std::string composed = "t\xC3\xBCr.png", decomposed = "tu\xCC\x88r.png", latin = "t\xFCr.png";
  const std::string other = "t\xC3\xB6r.png";
  EXPECT_EQ(resolved(latin, {composed, "tur.png"}), composed);
  EXPECT_EQ(resolved(composed, {decomposed}), decomposed);
  EXPECT_EQ(resolved(composed, {other}), "");
  EXPECT_EQ(resolved(latin, {composed, other}), "");
}

TEST(Companions, NeverAsksForAPathOutsideTheFolder) {
  struct RecordingFolder : Folder {
    std::vector<std::string> asked;
    std::optional<Bytes> open(const std::string& path) override {
      asked.push_back(path);
      return std::nullopt;
    }
  } folder;
  for (const std::string& reference : {"../../a"s, "..\\..\\a"s, "/a"s, "\\\\host\\a"s, "%2e%2e/%2E%2E%2Fa"s,
                                       "b/../../../a"s, "..%5C..%5Ca"s, "../.."s, "..%00/a"s, "../inside"s}) {
    EXPECT_FALSE(Companions(folder).find(reference, "x/model.obj"));
  }
  EXPECT_THAT(folder.asked, ::testing::Contains("inside"));
  for (const std::string& path : folder.asked) {
    EXPECT_FALSE(path.starts_with('/') || ("/" + path + "/").find("/../") != std::string::npos ||
                 path.find_first_of("\\\0"s) != std::string::npos)
        << path;
  }
}

TEST(Companions, SharesAnImageAndWarnsOfAMissingOne) {
  MemoryFolder folder(std::map<std::string, std::string>{{"a.png", "pixels"}});
  Companions companions(folder);
  Warnings warnings;
  const auto image = companions.find_image("a.png", "", warnings);
  EXPECT_EQ(image->bytes.view(), "pixels");
  EXPECT_EQ(companions.find_image("D:\\A.PNG", "", warnings), image);
  EXPECT_EQ(companions.find_image("b.png", "", warnings), nullptr);
  EXPECT_THAT(warnings.list(),
              ::testing::ElementsAre(::testing::Field(&Warning::detail, ::testing::HasSubstr("b.png"))));
}

}  // namespace
}  // namespace farframe::test
