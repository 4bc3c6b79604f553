#pragma once

#include "protocol/options.h"

namespace farframe {

// Gives each option that some look sets, and that was not asked for, the value that it has in this look.
void use_look(Options& options, Look look);

// Refuses supersampling that would draw too large a picture. A look's own is lowered instead.
void limit_supersampling(Options& options);

}  // namespace farframe
