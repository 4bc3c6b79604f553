#pragma once

#include <cstddef>
#include <functional>

namespace farframe {

// Calls body(i) for each i below count, on all cores. If several calls throw, the lowest one's exception is
// rethrown, so that an error does not depend on timing.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

// Calls body(begin, end) on consecutive runs of `run` items. The runs are the same on any number of threads.
void parallel_runs(size_t count, size_t run, const std::function<void(size_t, size_t)>& body);

// The cores that this process may use.
int core_count();

constexpr size_t divide_up(size_t count, size_t size) {
  return (count + size - 1) / size;
}

}  // namespace farframe
