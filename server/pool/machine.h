#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

// What this process may use, which in a container or a systemd unit is less than the machine has.
namespace farframe {

size_t usable_cores();
size_t usable_memory();

// Up to `wanted`, as long as each has room for an ordinary job.
size_t workers_that_fit(size_t wanted, size_t memory);

struct GroupLimits {
  size_t cores = SIZE_MAX, memory = SIZE_MAX;
};

// The tightest limits of our control groups and of those above them, version 1 or 2. `root` holds proc and sys.
GroupLimits read_group_limits(const std::filesystem::path& root);

}  // namespace farframe
