#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace farframe {

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  // The least item of its set.
  uint32_t root_of(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(uint32_t one, uint32_t other) {
    const uint32_t a = root_of(one), b = root_of(other);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace farframe
