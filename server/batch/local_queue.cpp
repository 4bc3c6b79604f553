#include <list>
#include <utility>

#include "server/batch/batch_queue.h"

namespace farframe {
namespace {

class LocalQueue : public BatchQueue {
 public:
  explicit LocalQueue(EventLoop& loop) : grown_(loop), pause_(loop) {}

  void offer(const std::string& batch, std::vector<std::string> assets) override {
    if (!assets.empty()) batches_.push_back({batch, std::move(assets)});
    grown_.setter()();
  }

  void withdraw(const std::string& batch) override {
    batches_.remove_if([&](const Batch& waiting) { return waiting.id == batch; });
  }

  Async<Delivery> next() override {
    while (due_.empty() && batches_.empty()) co_await grown_;
    co_return pop();
  }

  void give_back(const Delivery& delivery, Ending ending) override {
    if (ending == Ending::settled) return;
    paused_.push_back({delivery.item, delivery.attempt + (ending == Ending::retry ? 1 : 0)});
    if (paused_.size() > 1) return;
    pause_.after(std::chrono::seconds(1), [this] {
      due_.splice(due_.end(), paused_);
      grown_.setter()();
    });
  }

  size_t size() const override {
    size_t count = paused_.size() + due_.size();
    for (const Batch& batch : batches_) count += batch.assets.size() - batch.delivered;
    return count;
  }

 private:
  struct Batch {
    std::string id;
    std::vector<std::string> assets;
    size_t delivered = 0;
  };

  Delivery pop() {
    if (!due_.empty()) {
      Delivery again = std::move(due_.front());
      due_.pop_front();
      return again;
    }
    batches_.splice(batches_.end(), batches_, batches_.begin());
    Batch& batch = batches_.back();
    Delivery first{{batch.id, std::move(batch.assets[batch.delivered++])}};
    if (batch.delivered == batch.assets.size()) batches_.pop_back();
    return first;
  }

  std::list<Batch> batches_;
  std::list<Delivery> paused_, due_;
  Pending<> grown_;
  Timer pause_;
};

}  // namespace

std::unique_ptr<BatchQueue> make_local_queue(EventLoop& loop) {
  return std::make_unique<LocalQueue>(loop);
}

}  // namespace farframe
