#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace farframe {

// Counts the workers that were lost, by cause.
class WorkerLosses {
 public:
  enum Cause { crash, fault, timeout, memory, abandoned, displaced, failed_start };
  static constexpr std::array<std::string_view, 7> names{"crash",     "fault",     "timeout",     "memory",
                                                         "abandoned", "displaced", "failed_start"};

  // `reason` is why we ended it, if we did. `is_awaited` is whether anyone still wanted its work.
  void note(bool was_ready, const std::optional<Error>& reason, bool is_awaited) {
    // One that retires when idle is no loss.
    if (was_ready && reason && reason->code() == ErrorCode::unavailable) return;
    ++counts_[!was_ready ? failed_start : reason ? cause_of(reason->code(), is_awaited) : crash];
  }

  uint64_t count(size_t cause) const { return counts_[cause]; }

 private:
  static Cause cause_of(ErrorCode code, bool is_awaited) {
    if (code == ErrorCode::timeout) return is_awaited ? timeout : abandoned;
    return code == ErrorCode::limit_exceeded ? memory : code == ErrorCode::busy ? displaced : fault;
  }

  std::array<uint64_t, names.size()> counts_{};
};

// A set of workers at one moment.
struct WorkerStats {
  WorkerLosses losses;
  size_t ready = 0, busy = 0, memory = 0;
};

// The pool's tasks of one kind.
struct TaskStats {
  size_t waiting = 0;
  uint64_t started = 0;
};

}  // namespace farframe
