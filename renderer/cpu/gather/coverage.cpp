#include "renderer/cpu/gather/coverage.h"

#include "renderer/cpu/find/finder.h"

namespace farframe {
namespace {

Coverage make_coverage(IntLanes ids, const std::array<glm::vec2, 4>& places, const glm::vec2& middle) {
  Coverage coverage{};
  for (unsigned left = collect(ids != 0); left != 0; ++coverage.count) {
    const int first = std::countr_zero(left);
    const unsigned mask = collect(ids == ids[first]);
    left &= ~mask;
    const auto size = static_cast<float>(std::popcount(mask));
    glm::vec2 sum(0);
    for (size_t sample = 0; sample < 4; ++sample) sum += (mask >> sample & 1) != 0 ? places[sample] : glm::vec2(0);
    const glm::vec2 centre = mask == 15 ? middle : sum / size;
    coverage.x[coverage.count] = centre.x;
    coverage.y[coverage.count] = centre.y;
    coverage.weights[coverage.count] = size / static_cast<float>(std::popcount(collect(ids != 0)));
    coverage.first_samples[coverage.count] = static_cast<uint8_t>(first);
    for (unsigned set = 0; set < coverage.masks.size(); ++set)
      coverage.masks[set] |= (set >> coverage.count & 1) != 0 ? mask : 0;
  }
  return coverage;
}

}  // namespace

CoverageTable::CoverageTable(const std::array<glm::vec2, 4>& places, const glm::vec2& middle) {
  uint8_t count = 0;
  for (int digits = 0; digits < 5 * 5 * 5 * 5; ++digits) {
    const IntLanes ids{digits % 5, digits / 5 % 5, digits / 25 % 5, digits / 125};
    uint8_t& number = numbers_[pattern(ids)];
    if (number != 0) continue;
    number = ++count;
    coverages_.at(number) = make_coverage(ids, places, middle);
  }
}

const CoverageTable& CoverageTable::for_samples() {
  static const CoverageTable coverages(
      {sample_position(0, 4), sample_position(1, 4), sample_position(2, 4), sample_position(3, 4)}, glm::vec2(0.5f));
  return coverages;
}

const CoverageTable& CoverageTable::for_centres() {
  static const CoverageTable coverages({glm::vec2(0.5f)}, glm::vec2(0.5f));
  return coverages;
}

const CoverageTable& CoverageTable::for_blocks() {
  static const CoverageTable coverages({glm::vec2(0.5f, 0.5f), {1.5f, 0.5f}, {0.5f, 1.5f}, {1.5f, 1.5f}}, glm::vec2(1));
  return coverages;
}

}  // namespace farframe
