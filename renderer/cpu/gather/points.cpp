#include "renderer/cpu/gather/points.h"

namespace farframe {

void PointLists::select(uint32_t group) {
  list_of_group_.resize(frame_->groups.size(), UINT32_MAX);
  if (list_of_group_[group] == UINT32_MAX) {
    list_of_group_[group] = static_cast<uint32_t>(lists_.size());
    lists_.push_back({group});
  }
  latest_group_ = group;
  latest_list_ = list_of_group_[group];
  has_more_attributes_ = frame_->groups[group].has_point_colors || frame_->groups[group].is_textured();
}

void PointLists::grow(PointList& list, size_t more) const {
  const size_t capacity = std::max(2 * list.size, lists_.size() == 1 ? expected_ : 64) + more;
  for (size_t i = 0; i < surface_attribute_count; ++i) {
    if (uses_attribute(frame_->groups[list.group], i)) list.attributes[i].resize(capacity);
  }
}

}  // namespace farframe
