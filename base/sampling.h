#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

// Turning evenly spread numbers into directions. Directions are about +Z.
namespace farframe {

inline float luminance(const glm::vec3& color) {
  return dot(color, glm::vec3(0.2126f, 0.7152f, 0.0722f));
}

// Point `i` of `count` that cover the unit square evenly, as does every arithmetic run of them.
inline glm::vec2 lattice_point(uint32_t i, uint32_t count) {
  return {(static_cast<float>(i) + 0.5f) / static_cast<float>(count),
          static_cast<float>(i * 0x9e3779b9u >> 8) / (1 << 24)};
}

// A third number to go with a lattice point, as evenly spread against the other two.
inline float third_coordinate(const glm::vec2& point, int count) {
  return glm::fract(point.x * static_cast<float>(count) * 0.343f);
}

// A repeatable stream of numbers from 0 up to 1.
class Random {
 public:
  explicit Random(uint32_t seed) : state_(seed * 0x85ebca6bu + 1) {}

  // O'Neill's PCG, with its RXS-M-XS output.
  uint32_t bits() {
    state_ = state_ * 747796405u + 2891336453u;
    const uint32_t word = (state_ >> ((state_ >> 28) + 4) ^ state_) * 277803737u;
    return word >> 22 ^ word;
  }
  float next() { return static_cast<float>(bits() >> 8) / (1 << 24); }

 private:
  uint32_t state_;
};

inline glm::vec2 sample_disk(const glm::vec2& u) {
  const float angle = 2 * std::numbers::pi_v<float> * u.y;
  return std::sqrt(u.x) * glm::vec2(std::cos(angle), std::sin(angle));
}

inline glm::vec3 sample_cosine(const glm::vec2& u) {
  return {sample_disk(u), std::sqrt(1 - u.x)};
}

}  // namespace farframe
