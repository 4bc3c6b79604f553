#pragma once

#include "renderer/cpu/find/clusters.h"

namespace farframe {

// Some thousands of triangles, sorted into two bins for each band: those that face the camera, and the rest, which
// are drawn second and mostly found hidden. Each 64 triangles give an entry for each bin that they reach, and a
// counting sort of the entries lays the bins end to end. Only ids are kept, and a band sets its triangles up again.
class Bins {
 public:
  // Which of 64 triangles in a row go into a bin.
  struct Entry {
    uint64_t members;
    uint32_t first_id, drawable, bin;
  };
  // From `left` up to `right`.
  struct Columns {
    void add(Columns other) { *this = {std::min(left, other.left), std::max(right, other.right)}; }

    int left = INT32_MAX, right = 0;
  };

  // A bin keeps the clusters' order.
  void fill(const DrawList& list, Rows rows, std::span<const Cluster> clusters);

  std::span<const Entry> bin(size_t band, bool faces_away) const {
    const size_t i = 2 * band + faces_away;
    return {entries_.data() + (i == 0 ? 0 : ends_[i - 1]), entries_.data() + ends_[i]};
  }

  // Those that the band's triangles reach.
  Columns columns(size_t band) const { return columns_[band]; }

 private:
  Buffer<Entry> entries_;
  std::vector<uint32_t> ends_;
  std::vector<Columns> columns_;
};

}  // namespace farframe
