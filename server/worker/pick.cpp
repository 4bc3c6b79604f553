#include <algorithm>

#include "protocol/json/field.h"
#include "server/worker/jobs.h"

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

}  // namespace

std::optional<stream::Hit> pick(Renderer& renderer, Shot shot, const Json& document, double x, double y) {
  if (x < 0 || y < 0 || x >= shot.view.width || y >= shot.view.height) {
    throw Error(ErrorCode::bad_request, "({}, {}) is outside the picture, which is {} by {} pixels", x, y,
                shot.view.width, shot.view.height);
  }
  Node root = shot.scene.root;
  std::vector<std::string> pointers(1);
  renumber(root, Field(document).require("nodes"), pointers);
  shot.instances = flatten(root);
  shot.view = shot.view.cropped(static_cast<int>(x), static_cast<int>(y), 1, 1);

  Warnings ignored;
  const SurfaceMaps maps = renderer.measure(shot, false, ignored);
  if (!maps.is_hit[0]) return std::nullopt;
  const glm::vec3 seen = shot.view.unproject({0.5f, 0.5f}, static_cast<float>(maps.depths[0] / shot.view.unit));
  return stream::Hit{*std::ranges::find(shot.instances, maps.ids[0], &Instance::id)->name, pointers.at(maps.ids[0]),
                     transform_point(inverse(shot.view.from_world), seen)};
}

}  // namespace farframe
