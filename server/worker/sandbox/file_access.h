#pragma once

#include "server/worker/sandbox/sandbox.h"

namespace farframe {

// Through Landlock, leaves the calling thread and its later threads only the files that the plan needs.
void restrict_file_access(const SandboxPlan& plan);

// The version of Landlock that restrict_file_access put in force, or 0.
int landlock_in_force();

}  // namespace farframe
