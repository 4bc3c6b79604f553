#pragma once

#include "renderer/cpu/find/finder.h"

namespace farframe {

// Finds what is visible on all cores. It sorts triangles into bands, then draws each band by itself, so the result is
// the same on any number of threads.
class CpuFinder : public Finder {
 public:
  std::optional<std::vector<Band>> find(const DrawList& list, Rows rows) override;
};

}  // namespace farframe
