#pragma once

#include <set>

#include "server/batch/batch_store.h"
#include "server/pool/background.h"
#include "server/pool/pool.h"

namespace farframe {

// Takes items from the queue, has the pool draw them, and publishes how each ended. It starts by offering the queue
// whatever the store still owes.
class BatchRunner {
 public:
  BatchRunner(EventLoop& loop, Pool& pool, BatchStore store, std::unique_ptr<BatchQueue> queue);

  const BatchStore& store() const { return store_; }
  size_t queued() const { return queue_->size(); }
  // Throws `busy` if the queue can't take that many more.
  void check_room(size_t items) const;
  // Offers the queue what the store owes for this batch.
  void start(const std::string& batch);
  // Drops its work under way. The store has to be told too.
  void stop(const std::string& batch);

 private:
  struct Work;
  using WorkPtr = std::shared_ptr<Work>;

  void ask_for_more();
  void begin(const WorkPtr& work);
  void on_outcome(const WorkPtr& work, const Outcome& outcome);
  void end(const WorkPtr& work, ItemResult result);
  void release(const WorkPtr& work, bool is_settled);

  Pool& pool_;
  BatchStore store_;
  std::unique_ptr<BatchQueue> queue_;
  std::set<WorkPtr> working_;
  bool is_asking_ = false;
  std::set<std::string> advanced_;  // The batches that may have finished since the store last took stock.
  Timer stock_timer_;
  Background background_;
};

}  // namespace farframe
