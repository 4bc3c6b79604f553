#pragma once

#include <set>

#include "server/batch/batch_queue.h"
#include "server/loop/background.h"
#include "server/pool/pool.h"
#include "server/store/folder/batch_store.h"

namespace farframe {

// Takes items from the queue, has the pool draw them, and publishes how each ended. It starts by offering the queue
// whatever the store still owes.
class BatchRunner {
 public:
  // With no `queue_url`, the queue is this server's own.
  BatchRunner(EventLoop& loop, Pool& pool, BatchStore store, std::string_view queue_url);
  ~BatchRunner();

  const BatchStore& store() const { return store_; }
  // About how many items wait.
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
  void take(const WorkPtr& work);
  void begin(const WorkPtr& work);
  void on_outcome(const WorkPtr& work, const Outcome& outcome);
  void wait_for_storage(const WorkPtr& work);
  void end(const WorkPtr& work, ItemResult result);
  // `ending` is what to tell the queue.
  void release(const WorkPtr& work, void (BatchQueue::Delivery::*ending)());
  void watch(const std::string& batch);
  void look();
  void look_at(const std::string& batch);

  Pool& pool_;
  BatchStore store_;
  std::unique_ptr<BatchQueue> queue_;
  std::set<WorkPtr> working_;
  WorkPtr suspect_;  // It may have ended other servers, so it is drawn with no other item in hand.
  bool is_asking_ = false, is_resting_ = false;
  std::set<std::string> watched_;  // The batches that we have had items of since the last look at them.
  int looks_without_workers_ = 0;
  Timer look_timer_, rest_timer_;
  Background background_;
};

}  // namespace farframe
