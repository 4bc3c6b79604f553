#include "renderer/cpu/gather/points.h"

namespace farframe {

void PointLists::select(uint32_t look) {
  list_of_look_.resize(frame_->looks.size(), UINT32_MAX);
  if (list_of_look_[look] == UINT32_MAX) {
    list_of_look_[look] = static_cast<uint32_t>(lists_.size());
    lists_.push_back({look});
  }
  latest_look_ = look;
  latest_list_ = list_of_look_[look];
  const Look& selected = frame_->looks[look];
  has_more_attributes_ = selected.has_point_colors || selected.uses_uvs[0] || selected.uses_uvs[1];
}

void PointLists::grow(PointList& list, size_t more) const {
  const size_t capacity = std::max(2 * list.size, lists_.size() == 1 ? expected_ : 64) + more;
  for (size_t i = 0; i < surface_attribute_count; ++i) {
    if (uses_attribute(frame_->looks[list.look], i)) list.attributes[i].resize(capacity);
  }
}

}  // namespace farframe
