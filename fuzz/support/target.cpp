#include "fuzz/support/target.h"

#include <cstdlib>

#include <tbb/global_control.h>

#include "protocol/problem.h"

namespace farframe::fuzz {

void expect(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "ERROR: expected that {}\n", what);
  std::abort();
}

void check(const Error& error) {
  expect(http_status(error.code()) < 500, "bad input is not our own failure");
  expect(!to_json(error).dump().empty(), "an error can be written");
}

}  // namespace farframe::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  // With one thread, an input always takes the same path.
  static const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 1);
  bool is_of_its_kind = true;
  farframe::fuzz::attempt([&] { is_of_its_kind = farframe::fuzz::run({data, size}); });
  return is_of_its_kind ? 0 : -1;
}
