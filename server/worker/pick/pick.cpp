#include "server/worker/pick/pick.h"

#include <climits>

namespace farframe {
namespace {

// Users' ids need not be distinct, so this gives each of the document's nodes its place in `pointers` instead.
void renumber(Node& parent, const Field& list, std::vector<std::string>& pointers) {
  // A node's model comes before its children.
  const size_t first = parent.children.size() - list.size();
  for (size_t i = 0; i < list.size(); ++i) {
    Node node = *parent.children[first + i];
    node.id = pointers.size();
    pointers.push_back(list[i].pointer());
    if (const auto children = list[i].find("children")) renumber(node, *children, pointers);
    parent.children[first + i] = share(std::move(node));
  }
}

// The normal at the pixel nearest to the middle that shows the instance's node.
std::optional<glm::dvec3> nearest_normal(const Shot& shot, const SurfaceMaps& maps, const Instance& instance) {
  std::optional<glm::dvec3> normal;
  int nearest = INT_MAX;
  for (int at = 0; at < maps.width * maps.height; ++at) {
    const int x = at % maps.width - maps.width / 2, y = at / maps.width - maps.height / 2;
    if (!maps.is_hit[at] || shot.instances.at(maps.ids[at]).node != instance.node || x * x + y * y >= nearest) continue;
    nearest = x * x + y * y;
    normal = normalize(glm::dvec3(maps.normals[at]));
  }
  return normal && is_finite(*normal) ? normal : std::nullopt;
}

// In doubles, since it may be measured from.
glm::dvec3 point_in_middle(const View& view, double depth) {
  const glm::dvec2 slope =
      (glm::dvec2(view.width, view.height) / 2.0 - glm::dvec2(view.center)) / glm::dvec2(view.focal);
  const double along = depth / view.unit;
  return transform_point(inverse(view.from_world), {slope * (view.perspective ? along : 1), -along});
}

}  // namespace

std::optional<stream::Hit> pick(Renderer& renderer, Shot shot, const Json& document, const stream::Pick& place,
                                EdgeGraphs& graphs) {
  const auto [x, y, snaps] = place;
  if (x < 0 || y < 0 || x >= shot.view.width || y >= shot.view.height) {
    throw Error(ErrorCode::bad_request, "({}, {}) is outside the picture, which is {} by {} pixels", x, y,
                shot.view.width, shot.view.height);
  }
  Node root = shot.scene.root;
  std::vector<std::string> pointers(1);
  renumber(root, Field(document).require("nodes"), pointers);
  shot.instances = flatten(root);
  // The renderer tells instances apart only by their ids.
  std::vector<uint32_t> node_numbers;
  for (Instance& instance : shot.instances) node_numbers.push_back(std::exchange(instance.id, node_numbers.size()));
  const int reach = snaps ? snap_radius + 1 : 0, side = 2 * reach + 1;
  shot.view = shot.view.cropped(static_cast<int>(x) - reach, static_cast<int>(y) - reach, side, side);

  Warnings ignored;
  const SurfaceMaps maps = renderer.measure(shot, true, ignored);
  const size_t middle = maps.ids.size() / 2;
  const std::optional<Snap> snapped = snaps ? snap(renderer, shot, maps, graphs) : std::nullopt;
  if (!snapped && !maps.is_hit[middle]) return std::nullopt;
  const Instance& instance = shot.instances.at(snapped ? snapped->instance : maps.ids[middle]);
  stream::Hit hit{*instance.name, pointers.at(node_numbers[instance.id]), instance.part_number};
  if (hit.part > 0) hit.part_name = part_name(*instance.node, hit.part);
  hit.position = snapped ? snapped->position : point_in_middle(shot.view, maps.depths[middle]);
  hit.normal = nearest_normal(shot, maps, instance);
  if (snapped) hit.snapped = snapped->is_corner ? "corner" : "edge";
  return hit;
}

}  // namespace farframe
