#pragma once

#include "server/pool/pool.h"

namespace farframe {

// Starts a worker for one task, and waits for it. Warnings go to standard error, and an error names `input`.
Result run_task(const PoolConfig& config, Task task, const std::string& input);

}  // namespace farframe
