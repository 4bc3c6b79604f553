#pragma once

#include "base/counter.h"
#include "base/error.h"

namespace farframe {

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
