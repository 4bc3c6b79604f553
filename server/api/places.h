#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "base/error.h"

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

// Caps how many of something are under way.
class Places {
 public:
  // `what` follows a number, as in "batches are being downloaded".
  Places(size_t most, std::string_view what) : most_(most), what_(what) {}

  // Throws `busy` if none is free.
  Counter::Claim take() const {
    if (taken_.total() >= most_) throw Error(ErrorCode::busy, "{} {} already; try again in a moment", most_, what_);
    Counter::Claim place(taken_);
    place.grow(1);
    return place;
  }

 private:
  size_t most_;
  std::string_view what_;
  Counter taken_;
};

}  // namespace farframe
