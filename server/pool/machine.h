#pragma once

#include <cstddef>

// What this process may use, which in a container is less than the machine has.
namespace farframe {

size_t usable_cores();
size_t usable_memory();

}  // namespace farframe
