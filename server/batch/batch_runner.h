#pragma once

#include <list>
#include <set>

#include "server/batch/batch_queue.h"
#include "server/pool/pool.h"

namespace farframe {

// Takes items from the queue, has the pool draw them, and publishes how each ended. It starts by offering the queue
// whatever the store still owes.
class BatchRunner {
 public:
  // With no `queue_url`, the queue is this server's own.
  BatchRunner(EventLoop& loop, Pool& pool, Store& store, std::string_view queue_url);
  ~BatchRunner();

  // About how many items wait.
  size_t queued() const { return queue_->size(); }
  // Throws `busy` if the queue can't take that many more.
  void check_room(size_t items) const;
  // Offers the queue what the store owes for this batch.
  void start(const std::string& batch) { offers_.add(offer_owed(batch)); }
  // Drops its work under way. The store has to be told too.
  void stop(const std::string& batch);

 private:
  using Delivery = BatchQueue::Delivery;
  using Ending = BatchQueue::Ending;

  struct Work {
    Delivery delivery;
    bool is_in_hand = true;  // Until it is given back to the queue.
    Async<> progress;
  };

  Async<> offer_all_owed();
  Async<> offer_owed(std::string batch);
  Async<> take_items();
  Async<> wait_until_in_hand(size_t most);
  Async<> see_through(Work& work);
  Async<Ending> attempt(Delivery delivery);
  Async<ItemResult> draw(Delivery delivery, OwedItem owed);
  void give_back(Work& work, Ending ending);
  void drop(Work& work, Ending ending);
  Async<> watch_batches();

  EventLoop& loop_;
  Pool& pool_;
  Store& store_;
  std::unique_ptr<BatchQueue> queue_;
  std::list<Work> works_;
  Pending<> given_back_{loop_};
  bool has_store_failed_ = false;
  std::set<std::string> watched_;  // The batches that we have had items of since the last look at them.
  AsyncGroup offers_;
  Async<> taking_ = take_items(), watching_ = watch_batches();
};

}  // namespace farframe
