#include "protocol/scene/repainter.h"

#include "renderer/scene/finish.h"

namespace farframe {

NodePtr Repainter::repaint(const NodePtr& node, const MaterialPtr& paint, Finish finish) {
  if (!paint && finish == Finish::none) return node;
  NodePtr& copy = nodes_[{node.get(), paint.get(), finish}];
  if (copy) return copy;
  Node painted = *node;
  for (Part& part : painted.parts) {
    if (paint) part.material = paint;
    apply(finish, part);
  }
  for (NodePtr& child : painted.children) child = repaint(child, paint, finish);
  return copy = share(std::move(painted));
}

void Repainter::apply(Finish finish, Part& part) {
  if (finish == Finish::none || !takes_finish(*part.mesh)) return;
  MaterialPtr& made = materials_[{part.material.get(), finish}];
  if (!made) made = std::make_shared<const Material>(finished_material(part.material.get(), finish, tint_));
  part.material = made;
}

}  // namespace farframe
