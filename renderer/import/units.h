#pragma once

#include <optional>
#include <string_view>
#include <utility>

namespace farframe {

// The length of a unit as Model::unit names it.
inline std::optional<double> millimeters_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> lengths[] = {{"micron", 0.001}, {"millimeter", 1}, {"centimeter", 10},
                                                             {"inch", 25.4},    {"foot", 304.8},   {"meter", 1000}};
  for (const auto& [name, length] : lengths) {
    if (name == unit) return length;
  }
  return std::nullopt;
}

}  // namespace farframe
