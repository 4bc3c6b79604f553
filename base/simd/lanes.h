#pragma once

#include <bit>

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

// Four floats in one register, on any processor, for the few loops that run once for each vertex or pixel.
// GLM's own vectors are worked on one float at a time.
namespace farframe {

using Lanes = float __attribute__((vector_size(16)));
using IntLanes = int __attribute__((vector_size(16)));

inline Lanes to_lanes(const glm::vec4& vector) {
  return std::bit_cast<Lanes>(vector);
}
inline Lanes to_lanes(const glm::vec3& vector) {
  return Lanes{vector.x, vector.y, vector.z, 0};
}
inline glm::vec4 to_vector(Lanes lanes) {
  return std::bit_cast<glm::vec4>(lanes);
}

template <int a, int b, int c, int d>
Lanes shuffle(Lanes lanes) {
  return __builtin_shufflevector(lanes, lanes, a, b, c, d);
}
template <int lane>
Lanes spread(Lanes lanes) {
  return shuffle<lane, lane, lane, lane>(lanes);
}

// Each gives `b` where `a` is NaN.
inline Lanes min_lanes(Lanes a, Lanes b) {
  return a < b ? a : b;
}
inline Lanes max_lanes(Lanes a, Lanes b) {
  return a > b ? a : b;
}

inline Lanes abs_lanes(Lanes values) {
  return max_lanes(values, -values);
}

// The bits of `bits` in the lanes that hold.
inline unsigned collect(IntLanes holds, IntLanes bits = IntLanes{1, 2, 4, 8}) {
  const IntLanes kept = holds & bits, halves = kept | __builtin_shufflevector(kept, kept, 2, 3, 0, 1);
  return (halves | __builtin_shufflevector(halves, halves, 1, 0, 3, 2))[0];
}
// The other way: each lane holds if its bit is set.
inline IntLanes lanes_in(unsigned mask) {
  return (static_cast<int>(mask) & IntLanes{1, 2, 4, 8}) != 0;
}

inline float dot3(Lanes a, Lanes b) {
  const Lanes products = a * b;
  return (products + spread<1>(products) + spread<2>(products))[0];
}
inline Lanes cross3(Lanes a, Lanes b) {
  return shuffle<1, 2, 0, 3>(a * shuffle<1, 2, 0, 3>(b) - shuffle<1, 2, 0, 3>(a) * b);
}

}  // namespace farframe
