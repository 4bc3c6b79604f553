#include "server/worker/child_process.h"

#include <csignal>

#include <malloc.h>
#include <sys/prctl.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "protocol/problem.h"

namespace farframe {
namespace {

// Fresh memory costs a page fault for every 4 KB, which would take longer than most jobs. So freed memory is kept,
// until the worker has been idle for a moment.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 4 << 20);
}

}  // namespace

void run_as_child(const char* name, void (*live)(Parent&)) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, name);
  // A service manager may signal every process, but the parent needs its workers to finish what it has accepted.
  std::signal(SIGTERM, SIG_IGN);
  keep_freed_memory();
  Parent parent;
  try {
    live(parent);
  } catch (const std::exception&) {
    parent.send(message::Failed{current_error()});
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

// Each library counts the machine's cores, and knows nothing of a container's quota.
void on_threads(size_t count, const std::function<void()>& work) {
  // With 0, llvmpipe draws on the caller's thread.
  setenv("LP_NUM_THREADS", std::to_string(count > 1 ? count : 0).c_str(), 0);
  // This holds Embree too, which runs on TBB's threads.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(static_cast<int>(count)).execute(work);
}

}  // namespace farframe
