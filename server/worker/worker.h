#pragma once

namespace farframe {

// The whole life of a worker process: enters its sandbox, opens any GL context, then does its parent's jobs until the
// parent goes.
[[noreturn]] void run_worker();

}  // namespace farframe
