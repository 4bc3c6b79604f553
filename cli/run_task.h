#pragma once

#include "server/pool/pool.h"

namespace farframe {

using TakeFile = std::function<void(const NamedFile&)>;

// Starts a worker for one task, and waits for it. Warnings go to standard error, and an error names `input`.
Result run_task(const PoolConfig& config, Task task, const std::string& input, const TakeFile& take_file = nullptr);

}  // namespace farframe
