#pragma once

#include "cli/local_files.h"
#include "server/pool/pool.h"

namespace farframe {

// A task that reads `input`, or standard input for "-", and adds all that it opens to `read`, which must outlast it.
// What the input names must lie within `root`, or within the input's own folder if that is empty. A pipe has no folder.
Task local_task(const std::filesystem::path& input, const std::filesystem::path& root, OptionValues options,
                ReadFiles& read);

using TakeFile = std::function<void(const NamedFile&)>;

// Starts a worker for one task, and waits for it. Warnings go to standard error, and an error names `input`.
Result run_task(const PoolConfig& config, Task task, const std::string& input, const TakeFile& take_file = nullptr);

}  // namespace farframe
