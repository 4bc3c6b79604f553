#include "renderer/import/threemf/negatives.h"

#include <algorithm>

#include "base/text.h"

namespace farframe::threemf {
namespace {

std::shared_ptr<const StatedMeasures> measures_without_volume(std::span<const Part> parts) {
  const std::vector<PlacedMesh> meshes = surfaces_in(parts);
  if (meshes.empty()) return nullptr;
  const StatedMeasures uncut = measure_surface(meshes);
  return std::make_shared<const StatedMeasures>(
      StatedMeasures{uncut.shells, uncut.watertight, {}, {}, "a negative volume could not be cut from it"});
}

struct Cutter {
  // `to_object` is from the space of the node's parent.
  Node cut(Node node, const glm::dmat4& to_object) const {
    const glm::dmat4 placed = to_object * node.transform;
    for (NodePtr& child : node.children) child = share(cut(*child, placed));
    if (node.parts.empty() || !std::isnormal(determinant(placed))) return node;
    Subtraction result = subtract(node.parts, holes, inverse(placed), core, budget);
    if (result.outcome == Subtraction::Outcome::cut) {
      node.parts = std::move(result.parts);
      node.measures = std::move(result.measures);
    } else if (result.outcome != Subtraction::Outcome::untouched) {
      const std::string_view cause = result.outcome == Subtraction::Outcome::open
                                         ? "one of the two is not closed"
                                         : "the file's volumes are too large or intricate";
      warnings.add("negative_volume", "left out a negative volume, without cutting it from {}: {}",
                   node.name.empty() ? "its part" : quote(node.name), cause);
      auto& measures = uncut[node.parts[0].mesh];
      node.measures = measures = measures ? measures : measures_without_volume(node.parts);
    }
    return node;
  }

  std::span<const std::vector<Instance>> holes;
  const MaterialPtr& core;
  CuttingBudget& budget;
  std::map<MeshPtr, std::shared_ptr<const StatedMeasures>>& uncut;
  Warnings& warnings;
};

}  // namespace

// As in the slicers, a negative volume cuts only the solids that are listed before it. They sort a list that starts
// with one, which then cuts them all.
std::vector<Body> NegativeCutter::cut(std::vector<Body> volumes, Warnings& warnings) {
  const auto is_solid = [](const Body& body) { return body.role == VolumeRole::solid; };
  std::ranges::rotate(volumes, std::ranges::find_if(volumes, is_solid));
  std::vector<std::vector<Instance>> holes;
  for (const Body& body : volumes) {
    if (!is_solid(body)) holes.push_back(flatten(body.node));
  }
  std::vector<Body> solids;
  std::span later(holes);
  for (Body& body : volumes) {
    if (!is_solid(body)) {
      later = later.subspan(1);
      continue;
    }
    if (!later.empty())
      body.node = Cutter{later, body.core, budget_, uncut_, warnings}.cut(std::move(body.node), glm::dmat4(1));
    solids.push_back(std::move(body));
  }
  return solids;
}

}  // namespace farframe::threemf
