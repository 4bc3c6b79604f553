#include "renderer/import/gcode/arcs.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace farframe::gcode {

Arc::Arc(const Command& command, double unit, const glm::dvec3& from, const glm::dvec3& to)
    : from_(from), to_(to), length_(distance(glm::dvec2(from), glm::dvec2(to))) {
  constexpr double turn = 2 * std::numbers::pi, same_place = 1e-4, largest_radius = 1e7;
  const double sign = command.kind == Command::Kind::clockwise_arc ? -1 : 1;
  const glm::dvec2 chord = to - from;
  glm::dvec2 offset = glm::dvec2(command.i, command.j) * unit;
  if ((command.given & Command::has_r) != 0) {
    if (length_ < same_place) return;
    // A negative radius asks for the longer way round.
    const double radius = offset.x, aside = std::sqrt(std::max(0.0, radius * radius - length_ * length_ / 4));
    offset = chord / 2.0 + glm::dvec2(-chord.y, chord.x) * (sign * std::copysign(aside, radius) / length_);
  }
  const double radius = glm::length(offset);
  if (!(radius > same_place && radius < largest_radius)) return;

  center_ = glm::dvec2(from) + offset;
  const glm::dvec2 start = -offset, end = chord - offset;
  double angle = sign * std::atan2(start.x * end.y - start.y * end.x, dot(start, end));
  if (length_ < same_place) {
    angle = turn * std::max<int>(1, command.number);
  } else {
    angle += turn * (command.number + (angle < 0 ? 1 : 0));
  }
  sweep_ = sign * angle;
  length_ = radius * angle;
  // A line across a small angle strays by radius * angle^2 / 8. A turn has at most 223 lines.
  const double tolerance = std::max(0.01, radius * 1e-4);
  line_count_ = static_cast<int>(angle / std::min(std::sqrt(8 * tolerance / radius), turn / 8)) + 1;
}

glm::dvec3 Arc::end_of_line(int line) const {
  if (line == line_count_) return to_;
  const double share = static_cast<double>(line) / line_count_;
  const double cosine = std::cos(share * sweep_), sine = std::sin(share * sweep_);
  const glm::dvec2 start = glm::dvec2(from_) - center_;
  return {center_ + start * cosine + glm::dvec2(-start.y, start.x) * sine, from_.z + (to_.z - from_.z) * share};
}

}  // namespace farframe::gcode
