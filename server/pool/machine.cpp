#include "server/pool/machine.h"

#include <algorithm>
#include <cmath>
#include <fstream>

#include <sched.h>
#include <unistd.h>

namespace farframe {

size_t usable_cores() {
  cpu_set_t allowed;
  const size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  // With no limit, the quota is the word "max".
  double quota = 0, period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) return cores;
  return std::clamp<size_t>(static_cast<size_t>(std::ceil(quota / period)), 1, cores);
}

size_t usable_memory() {
  const size_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, installed) : installed;
}

}  // namespace farframe
