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
    uint32_t first_id, bin;
  };

  // The clusters are in order of id.
  void fill(const DrawList& list, Rows rows, std::span<const Cluster> clusters);

  std::span<const uint32_t> bin(size_t band, bool faces_away) const {
    const size_t i = 2 * band + faces_away;
    return {ids_.data() + (i == 0 ? 0 : ends_[i - 1]), ids_.data() + ends_[i]};
  }

  // The columns that the triangles reach.
  int left = 0, right = 0;

 private:
  Buffer<uint32_t> ids_;
  std::vector<uint32_t> ends_;
};

}  // namespace farframe
