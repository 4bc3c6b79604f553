#include "renderer/cpu/find/seen_line.h"

#include "renderer/plan/frustum.h"

namespace farframe {

std::optional<SeenLine> cut_to_view(const View& view, std::span<const glm::dvec4> sections, const glm::vec3& from,
                                    const glm::vec3& to, float width) {
  const double margin = width + 2;
  double shares[] = {0, 1};
  const auto leaves_some = [&](const glm::dvec4& plane) {
    const double a = dot(plane, glm::dvec4(from, 1)), b = dot(plane, glm::dvec4(to, 1));
    if (a < 0 && b < 0) return false;
    if (a < 0) shares[0] = std::max(shares[0], a / (a - b));
    if (b < 0) shares[1] = std::min(shares[1], a / (a - b));
    return shares[0] <= shares[1];
  };
  if (!std::ranges::all_of(sections, leaves_some) ||
      !std::ranges::all_of(make_frustum(view, glm::dvec2(-margin), glm::dvec2(view.width, view.height) + margin),
                           leaves_some))
    return std::nullopt;
  SeenLine line{};
  for (size_t end = 0; end < 2; ++end) {
    const glm::dvec3 point = mix(glm::dvec3(from), glm::dvec3(to), shares[end]);
    const double distance = std::max<double>(-point.z, view.near);
    line.places[end] =
        glm::dvec2(view.center) + glm::dvec2(view.focal) * glm::dvec2(point) / (view.perspective ? distance : 1);
    line.depths[end] = kernels::depth_at(view, static_cast<float>(distance));
    line.shares[end] = static_cast<float>(shares[end]);
    if (!is_finite(line.places[end])) return std::nullopt;
  }
  return line;
}

}  // namespace farframe
