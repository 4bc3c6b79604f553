#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace farframe {

// The sum of the claims on something.
class Counter {
 public:
  // Counts until it is destroyed, which may be on any thread, and after the counter has gone.
  class Claim {
   public:
    explicit Claim(const Counter& counter) : total_(counter.total_) {}
    Claim(Claim&& other) noexcept : total_(other.total_), amount_(std::exchange(other.amount_, 0)) {}
    ~Claim() { *total_ -= amount_; }

    size_t amount() const { return amount_; }
    void grow(size_t more) {
      amount_ += more;
      *total_ += more;
    }

   private:
    std::shared_ptr<std::atomic<size_t>> total_;
    size_t amount_ = 0;
  };

  size_t total() const { return *total_; }

 private:
  std::shared_ptr<std::atomic<size_t>> total_ = std::make_shared<std::atomic<size_t>>(0);
};

}  // namespace farframe
