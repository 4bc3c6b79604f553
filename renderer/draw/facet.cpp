#include "renderer/draw/facet.h"

namespace farframe {

void Facet::paint(const glm::vec3& weights, float side, const std::array<glm::vec3, 2>& pixel_steps,
                  Point& point) const {
  const auto blend = [&](const auto& values) {
    return values[vertices_[0]] * weights.x + values[vertices_[1]] * weights.y + values[vertices_[2]] * weights.z;
  };
  if (look_->has_point_colors) {
    point[color_attribute] = mesh_->colors.empty() ? surface->tint : surface->tint * blend(mesh_->colors);
  }
  for (int set = 0; set < 2; ++set) {
    if (!look_->uses_uvs[set]) continue;
    const Buffer<glm::vec2>& uvs = mesh_->uvs[set];
    const glm::vec2 first = uvs[vertices_[1]] - uvs[vertices_[0]], second = uvs[vertices_[2]] - uvs[vertices_[0]];
    const auto change = [&](const glm::vec3& step) {
      return first * dot(step, gradients_[0]) + second * dot(step, gradients_[1]);
    };
    const glm::vec2 right = change(pixel_steps[0]), down = change(pixel_steps[1]);
    const glm::vec4 uv(blend(uvs), max(abs(right), abs(down)));
    point[uv0_attribute + set] = is_finite(uv) ? uv : glm::vec4(0);
    if (look_->tangent_uv_set != set) continue;

    const float turn = first.x * second.y - first.y * second.x < 0 ? -side : side;
    const glm::vec3 along_u = (edges_[0] * second.y - edges_[1] * first.y) * turn;
    const glm::vec3 along_v = (edges_[1] * first.x - edges_[0] * second.x) * turn;
    const float size = length(along_u);
    const glm::vec3 tangent = size > 0 && std::isfinite(size) ? along_u / size : glm::vec3(0);
    point[tangent_attribute] = {tangent, dot(cross(glm::vec3(point[normal_attribute]), tangent), along_v) < 0 ? -1 : 1};
  }
}

}  // namespace farframe
