#include "renderer/import/collada/markers.h"

#include "renderer/geometry/shapes.h"

namespace farframe::collada {

NodePtr draw_markers(std::span<const Marker> markers, Warnings& warnings) {
  Box<double> box;
  for (const Marker& marker : markers) box.add(marker.position);
  const double width = box.longest_side() > 0 ? box.longest_side() / 12 : 1;
  const Part ball{finish_mesh(make_shape(Shape::sphere), warnings)},
      cone{finish_mesh(make_shape(Shape::cone), warnings)};
  Node root;
  for (const auto& [position, parent] : markers) {
    root.children.push_back(
        share({.transform = translation_matrix(position) * scale_matrix(glm::dvec3(width)), .parts = {ball}}));
    if (!parent || *parent == position) continue;
    const glm::dvec3 bone = position - *parent;
    const glm::dvec3 across =
        normalize(cross(bone, std::abs(bone.x) < std::abs(bone.y) ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
    const glm::dmat4 transform{
        {across * width, 0}, {bone, 0}, {normalize(cross(across, bone)) * width, 0}, {*parent + bone / 2.0, 1}};
    root.children.push_back(share({.transform = transform, .parts = {cone}}));
  }
  warnings.add("no_meshes", "the Collada file has no meshes, so markers show where its joints, cameras and lights are");
  return share(std::move(root));
}

}  // namespace farframe::collada
