#include "renderer/scene/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace farframe {

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  if (count == 0) return;
  if (count == 1) return body(0);
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::atomic<size_t> first_failed = count;
  tbb::parallel_for(size_t{0}, count, [&](size_t i) {
    if (i > first_failed.load(std::memory_order_relaxed)) return;
    try {
      body(i);
    } catch (...) {
      const std::lock_guard lock(failure_mutex);
      if (i > first_failed) return;
      first_failed = i;
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void parallel_runs(size_t count, size_t run, const std::function<void(size_t, size_t)>& body) {
  parallel_for(divide_up(count, run), [&](size_t i) { body(i * run, std::min(count, (i + 1) * run)); });
}

int core_count() {
  return tbb::this_task_arena::max_concurrency();
}

}  // namespace farframe
