#pragma once

#include <string>

namespace farframe {

// The whole life of a worker process: opens a GL context, then does its parent's jobs until the parent goes.
// `backend` and `visibility` are as the flags of those names. Returns the exit status.
int run_worker(const std::string& backend, const std::string& visibility);

}  // namespace farframe
