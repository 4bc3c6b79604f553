#pragma once

#include "renderer/cpu/gather/coverage.h"
#include "renderer/cpu/gather/fragments.h"
#include "renderer/cpu/gather/gather.h"

namespace farframe {

struct CoveredPixel {
  const Coverage* coverage;
  uint32_t pixel;
};

// Shades a pixel once for each surface in it, however many triangles that has (after Fatahalian et al., "Reducing
// Shading on GPUs using Quad-Fragment Merging", 2010). Pixels' fragments are packed end to end, and interpolated a
// batch at a time. Then a pixel's first fragment leads: those of its drawable with about its normal, depth, colour and
// UVs join it, and their weighted mean becomes one point. The first that is left leads next.
//
//     pixels     |   0   | 1 |     2     |      Pixel 0 is on a smooth surface, and a crease runs through pixel 2.
//     fragments  | a   b | c | d   e   f |
//     points     |  a+b  | c |  d+f    e |
class FragmentMerger {
 public:
  // How full it is. The caller keeps this, as a local that can stay in registers.
  struct Counts {
    size_t pixels = 0, fragments = 0;
  };

  FragmentMerger(const DrawableTable& table, PointLists& points, Buffer<MergedFragment>& merged)
      : fragments_(table), points_(points), merged_(merged) {}

  // All four are written, and those past the coverage's count are written over by the next.
  [[gnu::always_inline]] void add(Counts& counts, const Coverage& coverage, const uint32_t* ids, uint32_t pixel,
                                  float x, float y) {
    const Lanes xs = coverage.x + x, ys = coverage.y + y;
    const IntLanes chosen{
        static_cast<int>(ids[coverage.first_samples[0]]), static_cast<int>(ids[coverage.first_samples[1]]),
        static_cast<int>(ids[coverage.first_samples[2]]), static_cast<int>(ids[coverage.first_samples[3]])};
    std::memcpy(&fragments_.ids[counts.fragments], &chosen, sizeof chosen);
    std::memcpy(&fragments_.values[position_attribute][0][counts.fragments], &xs, sizeof xs);
    std::memcpy(&fragments_.values[position_attribute][1][counts.fragments], &ys, sizeof ys);
    pixels_[counts.pixels++] = {&coverage, pixel};
    counts.fragments += coverage.count;
    if (counts.fragments + 4 > Fragments::capacity) flush(std::exchange(counts, {}));
  }

  void flush(Counts counts);

 private:
  Fragments fragments_;
  std::array<CoveredPixel, Fragments::capacity> pixels_;
  PointLists& points_;
  Buffer<MergedFragment>& merged_;
};

}  // namespace farframe
