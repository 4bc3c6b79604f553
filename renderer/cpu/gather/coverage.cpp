#include "renderer/cpu/gather/coverage.h"

#include "renderer/cpu/find/finder.h"

namespace farframe {
namespace {

Split make_split(IntLanes ids, const std::array<glm::vec2, 4>& places, const glm::vec2& middle) {
  Split split{};
  for (unsigned left = collect(ids != 0); left != 0; ++split.count) {
    const int first = std::countr_zero(left);
    const unsigned mask = collect(ids == ids[first]);
    left &= ~mask;
    const auto size = static_cast<float>(std::popcount(mask));
    glm::vec2 sum(0);
    for (size_t sample = 0; sample < 4; ++sample) sum += (mask >> sample & 1) != 0 ? places[sample] : glm::vec2(0);
    const glm::vec2 centre = mask == 15 ? middle : sum / size;
    split.x[split.count] = centre.x;
    split.y[split.count] = centre.y;
    split.shares[split.count] = size / static_cast<float>(std::popcount(collect(ids != 0)));
    split.first_samples[split.count] = static_cast<uint8_t>(first);
    for (unsigned set = 0; set < split.masks.size(); ++set)
      split.masks[set] |= (set >> split.count & 1) != 0 ? mask : 0;
  }
  return split;
}

}  // namespace

Splits::Splits(const std::array<glm::vec2, 4>& places, const glm::vec2& middle) {
  uint8_t count = 0;
  for (int digits = 0; digits < 5 * 5 * 5 * 5; ++digits) {
    const IntLanes ids{digits % 5, digits / 5 % 5, digits / 25 % 5, digits / 125};
    uint8_t& number = numbers_[pattern(ids)];
    if (number != 0) continue;
    number = ++count;
    splits_.at(number) = make_split(ids, places, middle);
  }
}

const Splits& Splits::for_samples() {
  static const Splits splits(
      {sample_position(0, 4), sample_position(1, 4), sample_position(2, 4), sample_position(3, 4)}, glm::vec2(0.5f));
  return splits;
}

const Splits& Splits::for_centres() {
  static const Splits splits({glm::vec2(0.5f)}, glm::vec2(0.5f));
  return splits;
}

const Splits& Splits::for_blocks() {
  static const Splits splits({glm::vec2(0.5f, 0.5f), {1.5f, 0.5f}, {0.5f, 1.5f}, {1.5f, 1.5f}}, glm::vec2(1));
  return splits;
}

}  // namespace farframe
