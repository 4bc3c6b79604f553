#pragma once

#include "base/bytes.h"
#include "base/counter.h"

namespace farframe {

// Counts the finished pictures that their clients have yet to take. Slow clients would otherwise fill memory.
class UnsentBytes {
 public:
  explicit UnsentBytes(size_t budget) : budget_(budget) {}

  size_t total() const { return counter_.total(); }
  bool has_room_for(size_t size) const {
    // These go straight into the socket.
    constexpr size_t largest_small = 64 << 10;
    return size <= largest_small || total() == 0 || total() + size <= budget_;
  }
  // Whether pictures may be made ahead of their client's reading. The other half is kept for those that are awaited.
  bool has_room_to_spare() const { return total() < budget_ / 2; }

  // The same bytes, counted for as long as any copy of them is held.
  Bytes count(const Bytes& content) const {
    const auto counted = std::make_shared<std::pair<Bytes, Counter::Claim>>(content, counter_);
    counted->second.grow(content.size());
    return {content.view(), counted};
  }

 private:
  size_t budget_;
  Counter counter_;
};

}  // namespace farframe
