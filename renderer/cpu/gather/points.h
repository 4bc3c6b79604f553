#pragma once

#include "renderer/plan/frame.h"

namespace farframe {

constexpr size_t surface_attribute_count = eye_attribute, first_traced_attribute = surroundings_attribute;

using Point = std::array<glm::vec4, surface_attribute_count>;

// For the sky's group.
inline Point sky_point(const glm::vec3& direction, float blur) {
  return {glm::vec4(0), glm::vec4(direction, blur)};
}

// The points of one shading group, as one array for each attribute that the group uses.
struct PointList {
  uint32_t group = 0;
  size_t size = 0;
  std::array<Buffer<glm::vec4>, attribute_count> attributes;
  Buffer<glm::vec4> shaded;  // The shader's latest output for each point.
};

inline bool uses_attribute(const ShadingGroup& group, size_t attribute) {
  switch (attribute) {
    case color_attribute:
      return group.has_point_colors;
    case uv0_attribute:
    case uv1_attribute:
      return group.uses_uvs[attribute - uv0_attribute];
    case tangent_attribute:
      return group.tangent_uv_set.has_value();
    default:
      return true;
  }
}

// Sorts points into lists by their shading group.
class PointLists {
 public:
  struct Place {
    uint32_t list, index;
  };

  // `expected` is a guess at how many points will come.
  PointLists(const Frame& frame, size_t expected) : frame_(&frame), expected_(expected) {}

  // The number of a group's list, which has room for `more` points after its size.
  uint32_t make_room(uint32_t group, size_t more) {
    if (group != latest_group_) select(group);
    PointList& list = lists_[latest_list_];
    if (list.size + more > list.attributes[position_attribute].size()) grow(list, more);
    return latest_list_;
  }

  Place add(uint32_t group, const Point& point) {
    PointList& list = lists_[make_room(group, 1)];
    for (size_t i = 0; i < (has_more_attributes_ ? surface_attribute_count : color_attribute); ++i) {
      if (!list.attributes[i].empty()) list.attributes[i][list.size] = point[i];
    }
    return {latest_list_, static_cast<uint32_t>(list.size++)};
  }

  Place add_seen(uint32_t group, const Point& point, const glm::vec3& to_eye, float importance) {
    const Place place = add(group, point);
    lists_[place.list].attributes[eye_attribute].emplace_back(to_eye, importance);
    return place;
  }

  std::vector<PointList>& lists() { return lists_; }
  uint32_t group_of(Place place) const { return lists_[place.list].group; }
  const glm::vec4& shaded(Place place) const { return lists_[place.list].shaded[place.index]; }

 private:
  void select(uint32_t group);
  void grow(PointList& list, size_t more) const;

  const Frame* frame_;
  size_t expected_;
  std::vector<PointList> lists_;
  std::vector<uint32_t> list_of_group_;
  uint32_t latest_group_ = UINT32_MAX, latest_list_ = 0;
  bool has_more_attributes_ = false;
};

}  // namespace farframe
