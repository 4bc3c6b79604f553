#include <cmath>

#include "protocol/scene/parts.h"

namespace farframe {

std::vector<Section> read_sections(const Field& field) {
  if (field.size() > Section::most) field.fail("there are {} sections; the limit is {}", field.size(), Section::most);
  std::vector<Section> sections;
  for (size_t i = 0; i < field.size(); ++i) {
    field[i].allow_keys({"point", "normal"});
    sections.push_back({field[i].require("point").vector<3>(), read_direction(field[i].require("normal"))});
  }
  return sections;
}

void place_sections(Scene& scene) {
  if (scene.settings.sections.empty()) return;
  if (scene.sections.size() + scene.settings.sections.size() > Section::most)
    throw Error(ErrorCode::invalid_option, "section: with the scene's own, there are more than {}", Section::most);
  const Box<double> bounds = bounds_of(flatten(scene.root), Strays::left_out);
  if (bounds.empty()) return;
  for (const auto& [axis, place, is_share] : scene.settings.sections) {
    const int along = static_cast<int>(axis) % 3;
    Section& section = scene.sections.emplace_back(Section{bounds.center(), glm::dvec3(0)});
    section.point[along] = is_share ? std::lerp(bounds.min[along], bounds.max[along], place) : place;
    section.normal[along] = axis < Axis::minus_x ? 1 : -1;
  }
}

}  // namespace farframe
