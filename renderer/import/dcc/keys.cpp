#include "renderer/import/dcc/keys.h"

namespace farframe::dcc {

KeyInterval find_keys(std::span<const double> times, double time) {
  // Files round their keys' times, and a step must not come a frame late for that.
  constexpr double rounding = 1e-6;
  size_t before = 0;
  while (before + 1 < times.size() && times[before + 1] <= time + rounding) ++before;
  if (before + 1 == times.size() || !(time > times[before])) return {before, before};
  return {before, before + 1, (time - times[before]) / (times[before + 1] - times[before])};
}

double bezier_value(const std::array<glm::dvec2, 4>& controls, double time) {
  const auto at = [&](double t) {
    const double s = 1 - t;
    return s * s * (s * controls[0] + 3 * t * controls[1]) + t * t * (3 * s * controls[2] + t * controls[3]);
  };
  double low = 0, high = 1;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (at(middle).x < time ? low : high) = middle;
  }
  return at((low + high) / 2).y;
}

}  // namespace farframe::dcc
