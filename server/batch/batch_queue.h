#pragma once

#include "server/store/store.h"

namespace farframe {

// Hands out items, each at least once. The store is the record of what is owed, so a queue may forget everything when
// its server stops, and may deliver an item twice. All calls are on the loop's thread.
class BatchQueue {
 public:
  // An item on loan, until it is given back.
  struct Delivery {
    BatchItem item;
    int attempt = 1;
    uint64_t receipt = 0;  // For the queue's own use.
  };
  enum class Ending {
    settled,   // It needs nothing more.
    retry,     // It is delivered again after a pause.
    put_back,  // The same, when the fault was not the item's, so that the attempt does not count.
  };

  virtual ~BatchQueue() = default;
  virtual void offer(const std::string& batch, std::vector<std::string> assets) = 0;
  // A hint that the batch's items are no longer wanted.
  virtual void withdraw(const std::string& batch) = 0;
  // Only one call may be waiting.
  virtual Async<Delivery> next() = 0;
  virtual void give_back(const Delivery& delivery, Ending ending) = 0;
  // About how many items wait.
  virtual size_t size() const = 0;
};

// For one server. Batches take turns, so that a small one does not wait for a large one.
std::unique_ptr<BatchQueue> make_local_queue(EventLoop& loop);
// For several servers that share a store, through NATS JetStream. Batches take turns here too. It connects in the
// background, and again whenever it must. Throws `invalid_option` for a bad address.
std::unique_ptr<BatchQueue> make_nats_queue(EventLoop& loop, Store& store, std::string_view url);

}  // namespace farframe
