#pragma once

#include <cstdint>
#include <span>

#include "base/bytes.h"

namespace farframe {

// Writes one block of deflate (RFC 1951) whose only matches are runs of the same four bytes. In the filtered rows of a
// rendered picture, a search for other matches gains next to nothing and takes most of the time.
class RunDeflater {
 public:
  // With room for this many calls of `add`, of this many bytes each.
  RunDeflater(size_t rows, size_t row_size);

  // The first byte stands alone, as a PNG row's filter does, and the fours start after it.
  void add(std::span<const uint8_t> row);

  // The block ends on a whole byte, so that another can follow it.
  void finish(bool is_last, std::string& out) const;

 private:
  // Four symbols of 16 bits each. Every token takes the same steps, so there is no branch to guess.
  Buffer<uint64_t> tokens_;
  size_t count_ = 0;
};

}  // namespace farframe
