#pragma once

#include <string>

namespace farframe {

// The whole life of a worker process: enters its sandbox, opens a GL context, then does its parent's jobs until the
// parent goes. `backend` and `visibility` are as the flags of those names.
[[noreturn]] void run_worker(const std::string& backend, const std::string& visibility);

}  // namespace farframe
