#pragma once

#include <filesystem>
#include <vector>

#include "protocol/worker/confinement.h"

// Confines a process that is about to read a stranger's file. What the kernel does not offer is left out, and
// probe_sandbox shows it.
namespace farframe {

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

struct SandboxPlan {
  size_t memory_limit = SIZE_MAX;
  size_t threads = 1;
  bool loads_gl = false;                        // It needs the graphics drivers.
  std::vector<std::filesystem::path> readable;  // Folders besides the system's.
  std::filesystem::path hidden;                 // Unreadable even if it lies inside a readable folder.

  // Otherwise it opens nothing, not even a library.
  bool opens_files() const { return loads_gl || !readable.empty(); }
};

// Call it before any thread starts, since earlier threads would escape. Leave with std::_Exit afterwards: at a normal
// exit, LeakSanitizer would try to trace the process.
void enter_sandbox(const SandboxPlan& plan);

// Tries what the sandbox forbids, in ways that do no harm where it is allowed.
Confinement probe_sandbox(const SandboxPlan& plan);

// What follows are the sandbox's layers. A filter of system calls holds for all threads, and refuses with an errno, so
// that a driver which tries something optional carries on.

// Through Landlock, leaves the calling thread and its later threads only the files that the plan needs.
void restrict_file_access(const SandboxPlan& plan);

// The version of Landlock that restrict_file_access put in force, or 0.
int landlock_in_force();

// Through seccomp, refuses every call but those for memory, threads, clocks and the descriptors that the process has.
// No path can be opened any more, and no memory can be made executable.
void allow_only_computing();

// For drivers, whose calls are too many to list. Through seccomp: the network, new processes, reaching into other
// processes, and what Landlock leaves open.
void deny_dangerous_calls();

// Stands in for Landlock: no path can be opened or changed any more, so drivers must have loaded all that they need.
void deny_all_paths();

}  // namespace farframe
