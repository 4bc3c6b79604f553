#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "base/cancellation.h"

namespace farframe {
namespace {

// Works in rounds, with a cancellation point between them. An item that comes up after its round's time waits for the
// next.
void run_in_rounds(size_t count, const std::function<void(size_t)>& body) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t done = SIZE_MAX;
  std::vector<size_t> items(count);
  std::iota(items.begin(), items.end(), 0);
  while (!items.empty()) {
    cancellation_point();
    const CancellationScope held_back;
    const Clock::time_point end = Clock::now() + std::chrono::milliseconds(20);
    tbb::parallel_for(size_t{0}, items.size(), [&](size_t i) {
      if (Clock::now() < end) body(std::exchange(items[i], done));
    });
    std::erase(items, done);
  }
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  if (count == 0) return;
  if (count == 1 && !is_cancellable()) return body(0);
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::atomic<size_t> first_failed = count;
  const auto guarded = [&](size_t i) {
    if (i > first_failed.load(std::memory_order_relaxed)) return;
    try {
      body(i);
    } catch (...) {
      const std::lock_guard lock(failure_mutex);
      if (i > first_failed) return;
      first_failed = i;
      failure = std::current_exception();
    }
  };
  is_cancellable() ? run_in_rounds(count, guarded) : tbb::parallel_for(size_t{0}, count, guarded);
  if (failure) std::rethrow_exception(failure);
}

void parallel_runs(size_t count, size_t run, const std::function<void(size_t, size_t)>& body) {
  parallel_for(divide_up(count, run), [&](size_t i) { body(i * run, std::min(count, (i + 1) * run)); });
}

int core_count() {
  return tbb::this_task_arena::max_concurrency();
}

}  // namespace farframe
