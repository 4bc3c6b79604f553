#include "server/batch/batch_queue.h"
#include "tests/support/stores.h"

namespace farframe {
namespace {

using enum BatchQueue::Ending;

struct LocalQueue : test::StoreTest {
  std::unique_ptr<BatchQueue> queue = make_local_queue(loop);
};

TEST_F(LocalQueue, LetsBatchesTakeTurns) {
  queue->offer("large", {"a", "b", "c"});
  queue->offer("withdrawn", {"w"});
  queue->offer("small", {"x"});
  queue->withdraw("withdrawn");
  std::string order;
  while (queue->size() > 0) order += await(queue->next()).item.asset;
  EXPECT_EQ(order, "axbc");
}

TEST_F(LocalQueue, WaitsForAnOffer) {
  auto next = queue->next();
  EXPECT_TRUE(next.is_running());
  queue->offer("batch", {"a"});
  EXPECT_EQ(await(std::move(next)).item.batch, "batch");
}

TEST_F(LocalQueue, CountsARetryAsAnAttemptButNotAnItemPutBack) {
  queue->offer("batch", {"a", "b", "c"});
  for (const auto ending : {settled, retry, put_back}) queue->give_back(await(queue->next()), ending);
  EXPECT_EQ(queue->size(), 2);
  const auto retried = await(queue->next()), returned = await(queue->next());
  EXPECT_EQ(retried.item.asset + returned.item.asset, "bc");
  EXPECT_EQ(retried.attempt, 2);
  EXPECT_EQ(returned.attempt, 1);
}

}  // namespace
}  // namespace farframe
