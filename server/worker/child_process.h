#pragma once

#include "server/worker/parent_files.h"

// What a worker and a converter have in common.
namespace farframe {

// Calls `live`, tells the parent of anything that it throws, and ends the process.
[[noreturn]] void run_as_child(const char* name, void (*live)(Parent&));

// Calls `work`, whose parallel loops then have that many threads.
void on_threads(size_t count, const std::function<void()>& work);

}  // namespace farframe
