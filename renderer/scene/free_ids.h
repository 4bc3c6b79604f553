#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace farframe {

// Hands out ids that nothing has, counting on from `last`. Past the greatest it goes round to 1, since 0 means nothing.
class FreeIds {
 public:
  FreeIds(std::vector<uint32_t> taken, uint32_t last) : taken_(std::move(taken)), last_(last) {
    std::ranges::sort(taken_);
  }

  bool is_taken(uint32_t id) const { return id == 0 || std::ranges::binary_search(taken_, id); }

  uint32_t next() {
    while (is_taken(++last_)) {
    }
    return last_;
  }

 private:
  std::vector<uint32_t> taken_;
  uint32_t last_;
};

}  // namespace farframe
