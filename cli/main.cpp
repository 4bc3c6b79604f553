#include <cstdint>

#include <hwy/highway.h>

#include "cli/commands.h"

#if HWY_MAJOR == 1 && HWY_MINOR == 0
// As it loads, Debian 12's Highway spends 3 ms measuring the timer for its own benchmarks, which we don't run. That is
// an eighth of a cold `farframe render`. The loader takes the program's function before the library's.
namespace hwy::platform {
uint64_t TimerResolution() {  // NOLINT(readability-identifier-naming)
  return 1;
}
}  // namespace hwy::platform
#endif

int main(int argc, char** argv) {
  return farframe::run_command_line(argc, argv);
}
