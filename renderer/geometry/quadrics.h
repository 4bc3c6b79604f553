#pragma once

#include <array>

#include "base/simd/lanes.h"

// Sums of squared errors, as functions of how far a vertex moves. Each is centred on its own vertex, so that floats
// lose nothing to the vertex's distance from the origin.
namespace farframe {

inline float dot4(Lanes a, Lanes b) {
  const Lanes products = a * b, pairs = products + shuffle<2, 3, 0, 1>(products);
  return pairs[0] + pairs[1];
}

using Columns = std::array<Lanes, 3>;

inline Lanes times(const Columns& matrix, Lanes vector) {
  return matrix[0] * spread<0>(vector) + matrix[1] * spread<1>(vector) + matrix[2] * spread<2>(vector);
}

// move' A move + 2 b' move + c (Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997).
struct Quadric {
  // The squared distance from a plane through the vertex, whose normal has unit length.
  static Quadric of_plane(Lanes normal, float weight) {
    const Lanes scaled = normal * weight;
    return {.a = {scaled * spread<0>(normal), scaled * spread<1>(normal), scaled * spread<2>(normal)},
            .weight = weight};
  }

  // `share` of the squared distance from a line through the vertex, whose direction has unit length.
  static Quadric of_line(Lanes direction, float weight, float share) {
    Quadric line{.weight = weight};
    for (int axis = 0; axis < 3; ++axis) {
      line.a[axis] = -direction * (direction[axis] * weight * share);
      line.a[axis][axis] += weight * share;
    }
    return line;
  }

  float sum_at(Lanes move) const { return dot3(times(a, move) + b + b, move) + c; }
  float mean_at(Lanes move) const { return weight > 0 ? sum_at(move) / weight : 0; }
  Quadric moved(Lanes move) const { return {a, b + times(a, move), sum_at(move), weight}; }

  void operator+=(const Quadric& other) {
    for (int axis = 0; axis < 3; ++axis) a[axis] += other.a[axis];
    b += other.b;
    c += other.c;
    weight += other.weight;
  }

  Columns a{};
  Lanes b{};
  float c = 0;
  float weight = 0;
};

// The same for up to four values that vary linearly over each triangle (Hoppe, "New Quadric Metric for Simplifying
// Meshes with Appearance Attributes", 1999). If the vertex moves and its values change, a triangle's error is
//
//     | gradient * move + offset - change |^2
//
// where the offset is how far the triangle's own values, carried on to the vertex, were from the vertex's.
struct AttributeQuadric {
  static AttributeQuadric of_triangle(const Columns& gradient, float area, float gain) {
    AttributeQuadric sum{.moves = {.weight = area}, .gains = area * gain};
    for (int axis = 0; axis < 3; ++axis) {
      const Lanes scaled = sum.gradients[axis] = gradient[axis] * sum.gains;
      sum.moves.a[axis] = Lanes{dot4(scaled, gradient[0]), dot4(scaled, gradient[1]), dot4(scaled, gradient[2])};
    }
    return sum;
  }

  float sum_at(Lanes move, Lanes change) const {
    return moves.sum_at(move) + dot4(change, change * gains - 2 * (times(gradients, move) + offsets));
  }

  AttributeQuadric moved(Lanes move, Lanes change) const {
    const Lanes pull{dot4(gradients[0], change), dot4(gradients[1], change), dot4(gradients[2], change)};
    return {{moves.a, moves.b + times(moves.a, move) - pull, sum_at(move, change), moves.weight},
            gradients,
            offsets + times(gradients, move) - change * gains,
            gains};
  }

  void operator+=(const AttributeQuadric& other) {
    moves += other.moves;
    for (int axis = 0; axis < 3; ++axis) gradients[axis] += other.gradients[axis];
    offsets += other.offsets;
    gains += other.gains;
  }

  Quadric moves;  // The terms with no change in them. Its weight is the area.
  // Summed over the triangles, each times its area and its gain.
  Columns gradients{};
  Lanes offsets{};
  float gains = 0;
};

}  // namespace farframe
