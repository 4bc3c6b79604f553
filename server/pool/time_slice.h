#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace farframe {

// One run of a job with many files on a worker, and the rule for when it should pause. To go on, the job has to load
// its scene again, so it keeps the worker for longer if that is costly.
class TimeSlice {
 public:
  using Clock = std::chrono::steady_clock;

  // The worker waits from when it has made a file until it is told to go on.
  void begin_wait() {
    waiting_since_ = Clock::now();
    if (!start_cost_) start_cost_ = *waiting_since_ - start_;
  }
  void end_wait() { waited_ += Clock::now() - *std::exchange(waiting_since_, std::nullopt); }

  bool has_made_a_file() const { return start_cost_.has_value(); }
  bool is_waiting() const { return waiting_since_.has_value(); }

  // Only while it is waiting.
  bool should_pause(bool holds_up_a_request) const {
    using namespace std::chrono_literals;
    const Clock::time_point now = Clock::now();
    const Clock::duration waited = waited_ + (now - *waiting_since_);
    if (!holds_up_a_request) return waited >= std::max<Clock::duration>(1s, *start_cost_);
    return waited >= 100ms + *start_cost_ / 10 || now - start_ >= std::max<Clock::duration>(250ms, 3 * *start_cost_);
  }

 private:
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::duration> start_cost_;  // The time to the first file.
  std::optional<Clock::time_point> waiting_since_;
  Clock::duration waited_{0};
};

}  // namespace farframe
