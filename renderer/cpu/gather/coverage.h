#pragma once

#include <array>

#include "base/simd/lanes.h"

namespace farframe {

// A quad is a pixel's four samples or, in a coarse frame, a block of two by two pixels. This is one way for triangles
// to share it: each has a fragment, in the middle of its samples, which lies within it.
struct Coverage {
  Lanes x, y;     // From the quad's corner.
  Lanes weights;  // Of the samples that have a triangle. Zero past the last fragment.
  std::array<uint8_t, 4> first_samples;
  uint32_t count;
  std::array<uint8_t, 16> masks;  // The samples of each set of fragments.
};

// Finds a quad's split by a look-up, since the branches of a search could not be guessed.
class CoverageTable {
 public:
  static const CoverageTable& for_samples();
  static const CoverageTable& for_blocks();
  // For pixels that have only their first sample.
  static const CoverageTable& for_centres();

  // An id of 0 is no triangle.
  const Coverage& of(IntLanes ids) const { return coverages_[numbers_[pattern(ids)]]; }
  // With a fragment for each sample that has a triangle.
  const Coverage& apart(IntLanes ids) const { return of((ids != 0) & IntLanes{1, 2, 3, 4}); }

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
