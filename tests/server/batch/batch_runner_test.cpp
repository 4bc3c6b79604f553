#include "server/batch/batch_runner.h"

#include "tests/support/stores.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;

const std::string triangle =
    "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet\nendsolid "
    "a\n";

struct Runner : test::StoreTest {
  void start_runner() { runner.emplace(loop, pool, *store, ""); }

  std::string finish(const std::string& batch) {
    for (int tries = 0; tries < 6000 && progress(batch).starts_with("running"); ++tries) await(sleep_for(loop, 10ms));
    return progress(batch);
  }

  std::string error_of(const BatchItem& item) {
    return *Json(await(store->item_result(item)).value().report).find("error")->find("code")->string();
  }

  Pool pool{loop, PoolConfig{}, [](const std::optional<Error>& failure) { EXPECT_FALSE(failure); }};
  std::optional<BatchRunner> runner;
};

TEST_F(Runner, DrawsWhatTheStoreOwesWhenItStarts) {
  const std::string asset = add(triangle), batch = add_batch({asset}, {{"size", "16"}});
  start_runner();
  ASSERT_EQ(finish(batch), "done 1 0");
  const ItemResult result = await(store->item_result({batch, asset})).value();
  ASSERT_EQ(result.files.size(), 1);
  EXPECT_EQ(result.files[0].name, asset + ".png");
  EXPECT_TRUE(result.files[0].content.view().starts_with("\x89PNG"));
}

TEST_F(Runner, KeepsEveryFileOfAnItem) {
  const std::string asset = add(triangle), batch = add_batch({asset}, {{"sizes", "16,24"}});
  start_runner();
  ASSERT_EQ(finish(batch), "done 1 0");
  const ItemResult result = await(store->item_result({batch, asset})).value();
  std::set<std::string> names;
  for (const ItemResult::File& file : result.files) names.insert(file.name);
  EXPECT_EQ(names, (std::set{asset + ".16.png", asset + ".24.png"}));
}

TEST_F(Runner, FailsBadItemsAloneAndSaysWhy) {
  const std::string whole = add(triangle), spoilt = add(triangle + "\n"), empty = add("solid a\nendsolid a\n");
  const std::string batch = add_batch({spoilt, empty, whole}, {{"size", "16"}});
  overwrite(file_of(spoilt, "content"), "spoilt");
  start_runner();
  ASSERT_EQ(finish(batch), "done 1 2");
  EXPECT_EQ(error_of({batch, spoilt}), "damaged");
  EXPECT_EQ(error_of({batch, empty}), "empty_model");
}

TEST_F(Runner, LeavesAnItemOwedWhileTheStoreFails) {
  const std::string batch = add_batch({add(triangle)}, {{"size", "16"}});
  std::filesystem::rename(scratch.path / "format-version", scratch.path / "away");
  start_runner();
  runner->start(batch);
  await(sleep_for(loop, 300ms));
  EXPECT_EQ(progress(batch), "running 0 0");
  std::filesystem::rename(scratch.path / "away", scratch.path / "format-version");
  EXPECT_EQ(finish(batch), "done 1 0");
}

TEST_F(Runner, TakesUpABatchWhoseFolderWasAwayWhenItWasToStart) {
  const std::filesystem::path away = scratch.path.string() + "-away";
  for (const bool is_running : {false, true}) {
    const std::string batch = add_batch({add(triangle)}, {{"size", "16"}});
    std::filesystem::rename(scratch.path, away);
    is_running ? runner->start(batch) : start_runner();
    await(sleep_for(loop, 100ms));
    std::filesystem::rename(away, scratch.path);
    EXPECT_EQ(finish(batch), "done 1 0") << is_running;
  }
}

TEST_F(Runner, RefusesMoreItemsThanAQueueHolds) {
  start_runner();
  EXPECT_NO_THROW(runner->check_room(1'000'000));
  EXPECT_THROW(runner->check_room(1'000'001), Error);
}

}  // namespace
}  // namespace farframe
