#include "renderer/cpu/shade/opacity.h"

#include "base/parallel.h"
#include "base/simd/lanes.h"
#include "renderer/cpu/shade/shader.h"

namespace farframe {
namespace {

// As uv0_attribute has it.
glm::vec4 uv_at(const Mesh& mesh, const Buffer<glm::vec2>& uvs, const TrianglePlace& place) {
  const auto corner = [&](size_t i) {
    return shuffle<0, 1, 0, 1>(load<Lanes>(&uvs[mesh.vertex_at(size_t{3} * place.triangle + i)]));
  };
  const Lanes start = corner(0), first = corner(1) - start, second = corner(2) - start, steps = to_lanes(place.steps);
  const Lanes uv = start + first * place.weights.x + second * place.weights.y;
  const Lanes spans = abs_lanes(first * shuffle<0, 0, 2, 2>(steps) + second * shuffle<1, 1, 3, 3>(steps));
  return to_vector(__builtin_shufflevector(uv, max_lanes(spans, shuffle<2, 3, 0, 1>(spans)), 0, 1, 4, 5));
}

glm::vec4 vertex_color_at(const Mesh& mesh, const TrianglePlace& place) {
  if (mesh.colors.empty()) return glm::vec4(1);
  const auto corner = [&](size_t i) { return mesh.colors[mesh.vertex_at(size_t{3} * place.triangle + i)]; };
  return corner(0) + (corner(1) - corner(0)) * place.weights.x + (corner(2) - corner(0)) * place.weights.y;
}

}  // namespace

void find_opacities(const Frame& frame, size_t drawable, std::span<const TrianglePlace> places, float* opacities) {
  constexpr size_t batch = 8 * widest_shader;
  const Mesh& mesh = *frame.list.drawables[drawable].mesh;
  const Surface& surface = frame.surfaces[drawable];
  const ShadingGroup& group = frame.groups[surface.group];
  glm::vec4 colors[batch], uvs[2][batch], results[batch];
  const glm::vec4* attributes[attribute_count] = {};
  for (size_t first = 0; first < places.size(); first += batch) {
    const auto some = places.subspan(first, std::min(batch, places.size() - first));
    const size_t count = divide_up(some.size(), widest_shader) * widest_shader;
    const auto fill = [&](int attribute, glm::vec4* values, const auto& value_at) {
      std::ranges::transform(some, values, value_at);
      std::fill(values + some.size(), values + count, values[0]);
      attributes[attribute] = values;
    };
    if (group.has_point_colors)
      fill(color_attribute, colors,
           [&](const TrianglePlace& place) { return vertex_color_at(mesh, place) * surface.tint; });
    for (int set = 0; set < 2; ++set) {
      if (group.uses_uvs[set])
        fill(uv0_attribute + set, uvs[set], [&](const auto& place) { return uv_at(mesh, mesh.uvs[set], place); });
    }
    shade_opacity(frame, group, attributes, count, results);
    for (size_t i = 0; i < some.size(); ++i) opacities[first + i] = results[i].a;
  }
}

}  // namespace farframe
