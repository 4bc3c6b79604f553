#pragma once

#include <map>
#include <tuple>

#include "renderer/scene/scene.h"

namespace farframe {

// Gives parts a scene's materials and finishes. What was shared stays shared, so a model that is instanced stays small.
// The nodes and materials that it is given must outlast it.
class Repainter {
 public:
  // `tint` goes with every finish.
  explicit Repainter(const std::optional<Color>& tint) : tint_(tint) {}

  // `paint`, unless it is null, takes the place of each part's own material. The finish goes over either.
  NodePtr repaint(const NodePtr& node, const MaterialPtr& paint, Finish finish);
  void apply(Finish finish, Part& part);

  size_t nodes_made() const { return nodes_.size(); }

 private:
  std::optional<Color> tint_;
  std::map<std::tuple<const Node*, const Material*, Finish>, NodePtr> nodes_;
  std::map<std::pair<const Material*, Finish>, MaterialPtr> materials_;
};

}  // namespace farframe
