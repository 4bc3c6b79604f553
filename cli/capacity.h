#pragma once

#include "cli/commands.h"

// Defaults that together fit in the cores and memory that the server may use.
namespace farframe {

void set_default_capacity(ServeCommand& serve);

// Makes each default follow the limits that were given instead of it.
void fit_default_capacity(ServeCommand& serve, const std::function<bool(const char* flag)>& was_given);

}  // namespace farframe
