#pragma once

#include <atomic>

#include "base/bytes.h"

namespace farframe {

// Counts the finished pictures that their clients have yet to take. Slow clients would otherwise fill memory.
class UnsentBytes {
 public:
  explicit UnsentBytes(size_t budget) : budget_(budget) {}

  size_t total() const { return *total_; }
  bool has_room_for(size_t size) const {
    // These go straight into the socket.
    constexpr size_t largest_small = 64 << 10;
    return size <= largest_small || total() == 0 || total() + size <= budget_;
  }
  // Whether pictures may be made ahead of their client's reading. The other half is kept for those that are awaited.
  bool has_room_to_spare() const { return total() < budget_ / 2; }

  // The same bytes, counted for as long as any copy of them is held.
  Bytes count(const Bytes& content) const { return {content.view(), std::make_shared<const Counted>(content, total_)}; }

 private:
  using Total = std::shared_ptr<std::atomic<size_t>>;
  struct Counted {
    Counted(Bytes given, Total sum) : content(std::move(given)), total(std::move(sum)) { *total += content.size(); }
    Counted(const Counted&) = delete;
    ~Counted() { *total -= content.size(); }

    Bytes content;
    Total total;
  };

  size_t budget_;
  // Pictures may outlive this object, and end on any thread.
  Total total_ = std::make_shared<std::atomic<size_t>>(0);
};

}  // namespace farframe
