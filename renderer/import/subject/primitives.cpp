#include "renderer/import/subject/primitives.h"

#include <algorithm>

namespace farframe {

PlacedPrimitive::PlacedPrimitive(const Instance& instance, size_t number)
    : owner(&instance), kind(instance.part->mesh->primitive) {
  const auto size = static_cast<size_t>(kind);
  for (size_t i = 0; i < 3; ++i) {
    corners[i] = i < size ? transform_point(instance.transform, instance.part->mesh->position_at(number * size + i))
                          : corners[i - 1];
  }
}

glm::dvec3 PlacedPrimitive::area() const {
  const bool is_mirrored = determinant(glm::dmat3(owner->transform)) < 0;
  return cross(corners[1] - corners[0], corners[2] - corners[1]) * (is_mirrored ? -0.5 : 0.5);
}

double PlacedPrimitive::width() const {
  const double longest =
      std::max({distance(corners[0], corners[1]), distance(corners[1], corners[2]), distance(corners[2], corners[0])});
  return longest > 0 ? 2 * length(area()) / longest : 0;
}

std::vector<PlacedPrimitive> sample_primitives(std::span<const Instance> instances, size_t most) {
  const auto count_of = [](const Instance& instance) {
    return instance.part->is_stray ? 0 : instance.part->mesh->primitive_count();
  };
  size_t total = 0;
  for (const Instance& instance : instances) total += count_of(instance);
  const size_t wanted = std::min(most, total);
  std::vector<PlacedPrimitive> sample;
  sample.reserve(wanted);
  // One comes from each of equal stretches, at a place that varies, so that they don't keep step with a mesh's rows.
  const auto next = [&] {
    const size_t i = sample.size(), begin = i * total / wanted, end = (i + 1) * total / wanted;
    return begin + (i * 2654435761u >> 7) % (end - begin);
  };
  size_t first = 0;
  for (const Instance& instance : instances) {
    const size_t end = first + count_of(instance);
    while (sample.size() < wanted && next() < end) sample.emplace_back(instance, next() - first);
    first = end;
  }
  return sample;
}

}  // namespace farframe
