#pragma once

// Filters of system calls, through seccomp. They hold for all of the process's threads, and refuse with an errno, so
// that a driver which tries something optional carries on.
namespace farframe {

// The network, new processes, reaching into other processes, and what Landlock leaves open.
void deny_dangerous_calls();

// Stands in for Landlock: no path can be opened or changed any more, so drivers must have loaded all that they need.
void deny_all_paths();

}  // namespace farframe
