#include <gmock/gmock.h>

#include "tests/support/stores.h"

namespace farframe {
namespace {

using testing::ElementsAre, testing::IsEmpty;

struct StoredBatch : test::StoreTest {
  void publish(const std::string& asset, const std::string& picture) {
    await(store->publish({batch, asset}, {{{"asset", asset}}, {{"picture.png", Bytes(picture)}}}));
  }

  const std::string first = add("a"), second = add("b"), batch = add_batch({first, second}, {{"size", "16"}});
};

TEST_F(StoredBatch, OwesEachItemUntilItHasAResult) {
  EXPECT_THAT(await(store->owed_items(batch)), ElementsAre(first, second));
  EXPECT_THAT(await(store->owed_items_from({batch, second}, 5)), ElementsAre(second));
  EXPECT_EQ(await(store->open_item({batch, first})).value().options, (OptionValues{{"size", "16"}}));
  publish(first, "picture");
  EXPECT_FALSE(await(store->open_item({batch, first})));
  EXPECT_EQ(progress(batch), "running 1 0");
  EXPECT_TRUE(await(store->is_batch_open(batch)));
  await(store->publish({batch, second}, {{{"asset", second}}}));
  EXPECT_EQ(progress(batch), "done 1 1");
  EXPECT_FALSE(await(store->is_batch_open(batch)));
}

TEST_F(StoredBatch, KeepsTheFirstResultOfAnItem) {
  publish(first, "early");
  publish(first, "late");
  EXPECT_EQ(await(store->item_result({batch, first})).value().files.at(0).content.view(), "early");
  EXPECT_FALSE(await(store->item_result({batch, second})));
}

TEST_F(StoredBatch, HoldsAssetsThatAreDeletedAndNoOthers) {
  await(store->delete_asset(first));
  EXPECT_EQ(await(store->open_held_asset({batch, first})).size, 1);
  EXPECT_EQ(failure_of(store->open_held_asset({batch, add("later")})), ErrorCode::not_found);
  EXPECT_EQ(failure_of(store->add_batch({first}, {}, nullptr)), ErrorCode::not_found);
}

TEST_F(StoredBatch, IsCancelledByOneDeleteAndRemovedByTheNext) {
  EXPECT_TRUE(await(store->delete_batch(batch)));
  publish(first, "too late");
  EXPECT_EQ(progress(batch), "cancelled 0 0");
  EXPECT_THAT(await(store->owed_items(batch)), IsEmpty());
  EXPECT_FALSE(await(store->delete_batch(batch)));
  EXPECT_EQ(failure_of(store->batch_status(batch)), ErrorCode::not_found);
}

TEST_F(StoredBatch, CountsASpoiltResultAsAFailure) {
  publish(first, "picture");
  std::ofstream(scratch.path / "batches" / batch / "results" / first, std::ios::app) << "more";
  const Json report = await(store->item_result({batch, first})).value().report;
  EXPECT_EQ(*report.find("error")->find("code"), Json("damaged"));
  EXPECT_EQ(progress(batch), "running 0 1");
}

TEST_F(StoredBatch, IsListedEvenWithASpoiltManifest) {
  overwrite(scratch.path / "batches" / batch / "manifest.json", "{}");
  EXPECT_EQ(failure_of(store->batch_status(batch)), ErrorCode::damaged);
  EXPECT_EQ(*await(store->list_batches("", 5)).statuses.at(0).find("state"), Json("damaged"));
}

}  // namespace
}  // namespace farframe
