#pragma once

#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace farframe {

// An axis-aligned box, empty until something is added.
template <class T>
struct Box {
  using Point = glm::vec<3, T>;
  Point min{std::numeric_limits<T>::infinity()};
  Point max{-std::numeric_limits<T>::infinity()};

  void add(const Point& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  void add(const Box& box) {
    min = glm::min(min, box.min);
    max = glm::max(max, box.max);
  }
  bool empty() const { return min.x > max.x; }
  Point center() const { return min / T(2) + max / T(2); }
  Point size() const { return max - min; }
  T longest_side() const { return glm::max(size().x, glm::max(size().y, size().z)); }
  // No point in the box has a greater dot product with `direction`.
  T reach(const Point& direction) const {
    const Point most = glm::max(min * direction, max * direction);
    return most.x + most.y + most.z;
  }
};

template <int N, class T>
bool is_finite(const glm::vec<N, T>& vector) {
  return vector * T(0) == glm::vec<N, T>(0);
}

inline glm::dvec3 transform_point(const glm::dmat4& matrix, const glm::dvec3& point) {
  return matrix * glm::dvec4(point, 1);
}

inline glm::dmat4 translation_matrix(const glm::dvec3& offset) {
  return {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {offset, 1}};
}

inline glm::dmat4 scale_matrix(const glm::dvec3& factors) {
  return {{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}, {0, 0, 0, 1}};
}

// The rotation by the quaternion (x, y, z, w), of any length but zero.
glm::dmat4 rotation_matrix(const glm::dvec4& quaternion);

// Carries normals through `matrix`, up to a positive factor. Unlike an inverse it exists for a flattening matrix.
glm::dmat3 normal_matrix(const glm::dmat3& matrix);

enum class Axis { x, y, z, minus_x, minus_y, minus_z };

// The rotation that turns `up` to +Y.
glm::dmat4 stand_upright(Axis up);

}  // namespace farframe
