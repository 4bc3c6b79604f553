#pragma once

#include "renderer/cpu/gather/coverage.h"
#include "renderer/cpu/gather/fragments.h"
#include "renderer/cpu/gather/gather.h"

namespace farframe {

struct Quad {
  const Split* split;
  uint32_t pixel;
};

// Splits quads into fragments. When it is full, it describes them and makes one point of each set that looks alike.
class QuadBatch {
 public:
  // How full it is. The caller keeps this, as a local that can stay in registers.
  struct Counts {
    size_t quads = 0, fragments = 0;
  };

  QuadBatch(const FacetTable& table, PointLists& points, Buffer<Share>& shares)
      : fragments_(table), points_(points), shares_(shares) {}

  // All four are written, and those past the split's count are written over by the next.
  [[gnu::always_inline]] void add(Counts& counts, const Split& split, const uint32_t* ids, uint32_t pixel, float x,
                                  float y) {
    const Lanes xs = split.x + x, ys = split.y + y;
    const IntLanes chosen{static_cast<int>(ids[split.first_samples[0]]), static_cast<int>(ids[split.first_samples[1]]),
                          static_cast<int>(ids[split.first_samples[2]]), static_cast<int>(ids[split.first_samples[3]])};
    std::memcpy(&fragments_.ids[counts.fragments], &chosen, sizeof chosen);
    std::memcpy(&fragments_.values[position_attribute][0][counts.fragments], &xs, sizeof xs);
    std::memcpy(&fragments_.values[position_attribute][1][counts.fragments], &ys, sizeof ys);
    quads_[counts.quads++] = {&split, pixel};
    counts.fragments += split.count;
    if (counts.fragments + 4 > Fragments::capacity) flush(std::exchange(counts, {}));
  }

  void flush(Counts counts);

 private:
  Fragments fragments_;
  std::array<Quad, Fragments::capacity> quads_;
  PointLists& points_;
  Buffer<Share>& shares_;
};

}  // namespace farframe
