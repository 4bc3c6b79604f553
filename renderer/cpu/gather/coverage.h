#pragma once

#include <array>

#include "base/simd/lanes.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// One way for triangles to divide a pixel's four samples. Each triangle gets a fragment at the centroid of its samples,
// which lies inside it. In a coarse frame, a block of two by two pixels stands for the pixel and its four samples.
//
//     . 7 . .      The ids 7, 9, 7, 0 make two fragments:
//     . . . 9        triangle 7 has the mask 0b0101 and the weight 2/3,
//     7 . . .        triangle 9 has the mask 0b0010 and the weight 1/3,
//     . . 0 .      and the last sample shows the background.
struct Coverage {
  Lanes x, y;     // From the pixel's corner.
  Lanes weights;  // Of the samples that have a triangle. Zero past the last fragment.
  std::array<uint8_t, 4> first_samples;
  uint32_t count;
  std::array<uint8_t, 16> masks;  // The samples of each set of fragments.
};

// A coverage depends only on which of the four ids are zero and which of their six pairs are equal. Those ten bits
// index a table, which is quicker than a search whose branches can't be guessed.
class CoverageTable {
 public:
  static const CoverageTable& for_samples();
  static const CoverageTable& for_blocks();
  // For pixels that have only their first sample.
  static const CoverageTable& for_centres();

  // An id of 0 is no triangle.
  const Coverage& of(IntLanes ids) const { return coverages_[numbers_[pattern(ids)]]; }

 private:
  explicit CoverageTable(const std::array<glm::vec2, 4>& places, const glm::vec2& middle);

  static unsigned pattern(IntLanes ids) {
    return collect(IntLanes{} - 1,
                   ((ids == 0) & IntLanes{1, 2, 4, 8}) |
                       ((ids == __builtin_shufflevector(ids, ids, 1, 2, 3, 0)) & IntLanes{16, 32, 64, 128}) |
                       ((ids == __builtin_shufflevector(ids, ids, 2, 3, 0, 1)) & IntLanes{256, 512}));
  }

  std::array<uint8_t, 1024> numbers_{};
  std::array<Coverage, 53> coverages_{};  // There are 52, after one that is not used.
};

}  // namespace farframe
