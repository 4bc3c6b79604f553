#include "renderer/import/fbx/transforms.h"

#include <glm/ext/matrix_transform.hpp>

#include "renderer/import/dcc/geometry.h"

namespace farframe::fbx {

glm::dmat4 euler_rotation(const glm::dvec3& degrees, size_t order) {
  constexpr std::string_view orders[] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
  glm::dmat4 rotation(1);
  for (const char letter : orders[order < std::size(orders) ? order : 0]) {
    const int axis = letter - 'x';
    if (degrees[axis] != 0)
      rotation = glm::rotate(glm::dmat4(1), glm::radians(degrees[axis]), glm::dmat3(1)[axis]) * rotation;
  }
  return rotation;
}

Placement place(const Object& node, const Placement& parent) {
  const glm::dvec3 angles = node.vector("Lcl Rotation"), scale = node.vector("Lcl Scaling", glm::dvec3(1));
  const bool has_rotation_space =
      node.number("RotationActive", 1) != 0 && node.number("RotationSpaceForLimitOnly", 0) == 0;
  const glm::dmat4 rotation = has_rotation_space
                                  ? euler_rotation(node.vector("PreRotation")) *
                                        euler_rotation(angles, dcc::to_index(node.number("RotationOrder", 0))) *
                                        transpose(euler_rotation(node.vector("PostRotation")))
                                  : euler_rotation(angles);
  // The node is scaled about one pivot and then turned about another, and each is followed by an offset.
  const glm::dvec3 turn_pivot = node.vector("RotationPivot"), scale_pivot = node.vector("ScalingPivot");
  const glm::dvec3 scaled_origin = node.vector("ScalingOffset") + scale_pivot - scale * scale_pivot;
  const glm::dvec3 origin = node.vector("Lcl Translation") + node.vector("RotationOffset") + turn_pivot +
                            transform_point(rotation, scaled_origin - turn_pivot);

  constexpr double scale_after_turn = 0, without_parents_scale = 2;
  const double inheritance = node.number("InheritType", 1);
  if (inheritance != scale_after_turn && inheritance != without_parents_scale)
    return {parent.world() * translation_matrix(origin) * rotation, scale};
  const glm::dvec3 inherited = inheritance == scale_after_turn ? parent.scale : parent.inherited_scale;
  return {parent.unscaled * translation_matrix(parent.scale * origin) * rotation, inherited * scale, inherited};
}

glm::dmat4 geometric_transform(const Object& node) {
  return translation_matrix(node.vector("GeometricTranslation")) * euler_rotation(node.vector("GeometricRotation")) *
         scale_matrix(node.vector("GeometricScaling", glm::dvec3(1)));
}

}  // namespace farframe::fbx
