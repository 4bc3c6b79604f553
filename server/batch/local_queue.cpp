#include <list>
#include <utility>

#include "server/batch/batch_queue.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;

class LocalQueue : public BatchQueue {
 public:
  explicit LocalQueue(EventLoop& loop) : soon_(loop), pause_(loop) {}

  void offer(const std::string& batch, std::vector<std::string> assets) override {
    if (!assets.empty()) batches_.push_back({batch, std::move(assets)});
    wake();
  }

  void withdraw(const std::string& batch) override {
    batches_.remove_if([&](const Batch& waiting) { return waiting.id == batch; });
  }

  void next(Take take) override {
    take_ = std::move(take);
    wake();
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

  class Loan : public Delivery {
   public:
    Loan(LocalQueue& queue, BatchItem item, int attempt) : queue_(queue), item_(std::move(item)), attempt_(attempt) {}

    const BatchItem& item() const override { return item_; }
    int attempt() const override { return attempt_; }
    void settle() override {}
    void retry() override { queue_.pause(std::make_shared<Loan>(queue_, item_, attempt_ + 1)); }
    void put_back() override { queue_.pause(std::make_shared<Loan>(queue_, item_, attempt_)); }

   private:
    LocalQueue& queue_;
    BatchItem item_;
    int attempt_;
  };

  void pause(std::shared_ptr<Delivery> loan) {
    paused_.push_back(std::move(loan));
    if (paused_.size() > 1) return;
    pause_.after(1s, [this] {
      due_.splice(due_.end(), paused_);
      wake();
    });
  }

  std::shared_ptr<Delivery> pop() {
    if (!due_.empty()) {
      auto loan = std::move(due_.front());
      due_.pop_front();
      return loan;
    }
    batches_.splice(batches_.end(), batches_, batches_.begin());
    Batch& batch = batches_.back();
    auto loan = std::make_shared<Loan>(*this, BatchItem{batch.id, std::move(batch.assets[batch.delivered++])}, 1);
    if (batch.delivered == batch.assets.size()) batches_.pop_back();
    return loan;
  }

  void wake() {
    soon_.after(0s, [this] {
      if (take_ && !(due_.empty() && batches_.empty())) std::exchange(take_, nullptr)(pop());
    });
  }

  std::list<Batch> batches_;
  std::list<std::shared_ptr<Delivery>> paused_, due_;
  Take take_;
  Timer soon_, pause_;
};

}  // namespace

std::unique_ptr<BatchQueue> make_local_queue(EventLoop& loop) {
  return std::make_unique<LocalQueue>(loop);
}

}  // namespace farframe
