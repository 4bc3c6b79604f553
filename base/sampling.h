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
  return glm::fract(point.x * static_cast<float>(count) * 0.4142136f);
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

// A rotation that takes +Z to a unit vector (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
inline glm::mat3 axes_around(const glm::vec3& z) {
  const float sign = std::copysign(1.f, z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
  return {{1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

inline glm::vec2 sample_disk(const glm::vec2& u) {
  const float angle = 2 * std::numbers::pi_v<float> * u.y;
  return std::sqrt(u.x) * glm::vec2(std::cos(angle), std::sin(angle));
}

inline glm::vec3 sample_cosine(const glm::vec2& u) {
  return {sample_disk(u), std::sqrt(1 - u.x)};
}

// A GGX microfacet as often as it is seen from `to_eye` (Dupuy and Benyoub, "Sampling Visible GGX Normals with
// Spherical Caps", 2023).
inline glm::vec3 sample_visible_normal(const glm::vec3& to_eye, float alpha, const glm::vec2& u) {
  const glm::vec3 stretch(alpha, alpha, 1), eye = normalize(to_eye * stretch);
  const float z = (1 - u.x) * (1 + eye.z) - eye.z;
  return normalize((glm::vec3(sample_disk({std::max(0.f, 1 - z * z), u.y}), z) + eye) * stretch);
}

}  // namespace farframe
