#include "renderer/import/bundle/layout.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "renderer/import/units.h"

namespace farframe {
namespace {

template <class T>
T shared_or(std::span<const NamedModel> models, T Model::*member, T fallback) {
  const T& first = models[0].model.*member;
  return std::ranges::all_of(models, [&](const NamedModel& m) { return m.model.*member == first; }) ? first : fallback;
}

struct Upright {
  Node node;
  Box<double> box;
};

}  // namespace

Model lay_out(std::span<const NamedModel> models) {
  Model all{.format = shared_or<std::string>(models, &Model::format, "zip"),
            .unit = shared_or<std::string>(models, &Model::unit, "millimeter"),
            .up = shared_or(models, &Model::up, Axis::y)};
  std::vector<Upright> uprights;
  double gap = 0;
  for (const auto& [name, model] : models) {
    // A file that names no unit is most often in millimetres.
    const double scale = model.unit == all.unit ? 1 : millimeters_in(model.unit).value_or(1);
    Node node = *model.root;
    node.name = name;
    node.transform = scale_matrix(glm::dvec3(scale)) * stand_upright(model.up) * node.transform;
    uprights.push_back({node, bounds_of(flatten(node), Strays::left_out)});
    gap += 0.15 * uprights.back().box.longest_side() / static_cast<double>(models.size());
    for (const Warning& warning : model.warnings.list()) {
      all.warnings.add(warning.code, "in {}: {}", quote(name), warning.detail);
    }
    all.warnings.add_omitted(model.warnings.omitted());
  }

  // The tallest stand at the back, where they hide nothing.
  std::ranges::stable_sort(uprights, std::greater(), [](const Upright& upright) { return upright.box.size().y; });
  double area = 0;
  for (const auto& [node, box] : uprights) area += (box.size().x + gap) * (std::max(box.size().z, box.size().y) + gap);
  const double row_width = 1.2 * std::sqrt(area);

  Node root{.transform = glm::transpose(stand_upright(all.up))};
  glm::dvec3 corner(0);
  double row_depth = 0;
  for (auto& [node, box] : uprights) {
    if (corner.x > 0 && corner.x + box.size().x / 2 > row_width) {
      corner = {0, 0, corner.z + std::exchange(row_depth, 0) + gap};
    }
    node.transform = translation_matrix(corner - box.min) * node.transform;
    root.children.push_back(share(std::move(node)));
    corner.x += box.size().x + gap;
    // A tall model needs room before it, or the next row would cover it.
    row_depth = std::max({row_depth, box.size().z, box.size().y / 2});
  }
  all.root = share(std::move(root));
  return all;
}

}  // namespace farframe
