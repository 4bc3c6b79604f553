#pragma once

#include <string>
#include <vector>

#include "server/store/store.h"

namespace farframe {

class BatchStore;

// Hands out items, each at least once. The store is the record of what is owed, so a queue may forget everything when
// its server stops, and may deliver an item twice. All calls, both ways, are on the loop's thread.
class BatchQueue {
 public:
  // An item on loan, for as long as this is held.
  class Delivery {
   public:
    virtual ~Delivery() = default;
    virtual const BatchItem& item() const = 0;
    // 1 the first time that it is delivered.
    virtual int attempt() const = 0;
    // It needs nothing more.
    virtual void settle() = 0;
    // It is delivered again after a pause.
    virtual void retry() = 0;
    // The same, when the fault was not the item's, so that the attempt does not count.
    virtual void put_back() = 0;
  };
  using Take = std::function<void(std::shared_ptr<Delivery>)>;

  virtual ~BatchQueue() = default;
  virtual void offer(const std::string& batch, std::vector<std::string> assets) = 0;
  // A hint that the batch's items are no longer wanted.
  virtual void withdraw(const std::string& batch) = 0;
  // Calls back once, later, when there is an item. Only one call is outstanding at a time.
  virtual void next(Take take) = 0;
  // About how many items wait.
  virtual size_t size() const = 0;
};

// For one server. Batches take turns, so that a small one does not wait for a large one.
std::unique_ptr<BatchQueue> make_local_queue(EventLoop& loop);
// For several servers that share a store, through NATS JetStream. Batches take turns here too. It connects in the
// background, and again whenever it must. Throws `invalid_option` for a bad address.
std::unique_ptr<BatchQueue> make_nats_queue(EventLoop& loop, const BatchStore& store, std::string_view url);

}  // namespace farframe
