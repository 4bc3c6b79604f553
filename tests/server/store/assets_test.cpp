#include <gmock/gmock.h>

#include "tests/support/stores.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

// From FIPS 180-2, appendix B.1.
const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const std::string absent(64, '0');

using Assets = test::StoreTest;

std::string text_of(const OpenedAsset& opened) {
  return std::string(map_file(opened.content.get(), opened.size).view());
}

TEST(Hashes, AgreeWithThePublishedOnes) {
  EXPECT_EQ(sha256("abc"), abc);
  // RFC 4231, test case 2.
  EXPECT_EQ(hmac("Jefe", "what do ya want for nothing?"),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST_F(Assets, AreNamedByTheirHashAndKeptInFormat1) {
  EXPECT_EQ(add("abc"), abc);
  EXPECT_EQ(read_if_present(file_of(abc, "content"))->view(), "abc");
  EXPECT_EQ(await(store->find_asset(abc)).name(), "part.stl");
  EXPECT_EQ(text_of(await(store->open_asset(abc))), "abc");
  // A block each for the folder, the content and the facts.
  EXPECT_EQ(await(store->space()).used, 3 * 4096);
}

TEST_F(Assets, AreKnownWhenUploadedAgainInOtherBlocks) {
  add("abc");
  const auto upload = await(store->begin_upload(0, true));
  for (const char* block : {"a", "bc"}) await(upload->append(Bytes(block)));
  EXPECT_EQ(await(upload->finish()).stored.value().id(), abc);
}

TEST_F(Assets, ThatAreMissingOrMisnamedAreNotFound) {
  add("abc");
  for (const std::string& id : {absent, std::string("../format-version"), std::string()}) {
    EXPECT_EQ(failure_of(store->find_asset(id)), ErrorCode::not_found);
    EXPECT_EQ(failure_of(store->open_asset(id)), ErrorCode::not_found);
    EXPECT_EQ(failure_of(store->delete_asset(id)), ErrorCode::not_found);
  }
  EXPECT_THAT(await(store->missing_assets({abc, absent})), ElementsAre(absent));
}

TEST_F(Assets, AreListedInOrderAPageAtATime) {
  const std::set<std::string> ids{add("a"), add("b"), add("c")};
  const std::vector<Asset> first = await(store->list_assets("", 2));
  ASSERT_EQ(first.size(), 2);
  const std::vector<Asset> rest = await(store->list_assets(first[1].id(), 2));
  ASSERT_EQ(rest.size(), 1);
  EXPECT_THAT(ids, ElementsAre(first[0].id(), first[1].id(), rest[0].id()));
}

TEST_F(Assets, WithSpoiltContentAreRefusedUntilAnUploadMendsThem) {
  add("abc");
  fs::remove(file_of(abc, "content"));
  overwrite(file_of(abc, "content"), "abcd");
  EXPECT_EQ(failure_of(store->open_asset(abc)), ErrorCode::damaged);
  EXPECT_EQ(failure_of(store->open_content(abc)), ErrorCode::damaged);
  EXPECT_TRUE(await(store->list_assets("", 1)).at(0).facts.find("damaged"));
  add("abc");
  EXPECT_EQ(text_of(await(store->open_asset(abc))), "abc");
}

TEST_F(Assets, WithSpoiltFactsStillGiveTheirContent) {
  add("abc");
  overwrite(file_of(abc, "facts.json"), "{}");
  EXPECT_EQ(failure_of(store->find_asset(abc)), ErrorCode::damaged);
  EXPECT_EQ(text_of(await(store->open_content(abc))), "abc");
  add("abc");
  EXPECT_EQ(await(store->find_asset(abc)).kind(), "model");
}

TEST_F(Assets, AreNotTakenForDeletedWhenTheFolderHasGone) {
  add("abc");
  fs::remove(scratch.path / "format-version");
  fs::remove_all(scratch.path / "assets");
  EXPECT_EQ(failure_of(store->missing_assets({abc})), ErrorCode::storage_failed);
  EXPECT_EQ(failure_of(store->check_writable()), ErrorCode::storage_failed);
}

struct SmallStore : test::StoreTest {
  SmallStore() : StoreTest(4 * 4096) {}
};

TEST_F(SmallStore, RefusesWhatDoesNotFitUntilRoomIsMade) {
  add("abc");
  EXPECT_EQ(failure_of(store->check_room(4096)), std::nullopt);
  EXPECT_EQ(failure_of(store->check_room(4097)), ErrorCode::storage_full);
  EXPECT_EQ(failure_of(store->begin_upload(5000, false)), ErrorCode::storage_full);
  EXPECT_THROW(add("other"), Error);
  await(store->delete_asset(abc));
  EXPECT_NO_THROW(add("other"));
}

using Pictures = test::StoreTest;

TEST_F(Pictures, AreFoundOnlyByTheSameSettings) {
  const PictureQuery query{add("abc"), {"size", "32"}};
  const PictureLookup missed = await(store->find_picture(query));
  EXPECT_FALSE(missed.picture);
  await(store->add_picture(missed.key.value(), {Bytes("pixels"), {"image/png"}}));
  EXPECT_EQ(await(store->find_picture(query)).picture.value().content.view(), "pixels");
  EXPECT_FALSE(await(store->find_picture({abc, {"size3", "2"}})).picture);
}

TEST_F(Pictures, GoWithAnyAssetThatTheyShow) {
  const PictureQuery query{add("scene", {add("abc")})};
  await(store->add_picture(await(store->find_picture(query)).key.value(), {Bytes("pixels"), {"image/png"}}));
  ASSERT_TRUE(await(store->find_picture(query)).picture);
  await(store->delete_asset(abc));
  EXPECT_FALSE(await(store->find_picture(query)).key);
  add("abc");
  EXPECT_FALSE(await(store->find_picture(query)).picture);
}

}  // namespace
}  // namespace farframe
