#include "renderer/scene/vectors.h"

#include <glm/gtc/quaternion.hpp>

namespace farframe {

glm::dmat4 rotation_matrix(const glm::dvec4& quaternion) {
  return glm::mat4_cast(glm::normalize(glm::dquat(quaternion.w, quaternion.x, quaternion.y, quaternion.z)));
}

glm::dmat3 normal_matrix(const glm::dmat3& matrix) {
  const glm::dmat3 cofactors(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
  const double size = length(cofactors[0]) + length(cofactors[1]) + length(cofactors[2]);
  if (size == 0) return cofactors;
  return cofactors * ((determinant(matrix) < 0 ? -3 : 3) / size);
}

glm::dmat4 stand_upright(Axis up) {
  switch (up) {
    case Axis::x:
      return glm::dmat3(0, 1, 0, -1, 0, 0, 0, 0, 1);
    case Axis::minus_x:
      return glm::dmat3(0, -1, 0, 1, 0, 0, 0, 0, 1);
    case Axis::minus_y:
      return glm::dmat3(1, 0, 0, 0, -1, 0, 0, 0, -1);
    case Axis::z:
      return glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0);
    case Axis::minus_z:
      return glm::dmat3(1, 0, 0, 0, 0, 1, 0, -1, 0);
    case Axis::y:
      break;
  }
  return glm::dmat4(1);
}

}  // namespace farframe
