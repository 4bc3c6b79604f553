#include "renderer/cpu/trace/found_points.h"

#include "base/sampling.h"
#include "renderer/cpu/shade/shader.h"

namespace farframe {

void FoundPoints::add(const Hit& hit, const Contribution& contribution) {
  waiting_[fragments_.count] = {entries_.size(), -hit.direction, hit.importance};
  entries_.push_back({contribution});
  fragments_.add_hit(hit.id, hit.position, hit.direction, hit.width);
  if (fragments_.count == Fragments::capacity) interpolate();
}

void FoundPoints::add_sky(const glm::vec3& direction, float blur, const Contribution& contribution) {
  entries_.push_back(
      {contribution, points_.add_seen(fragments_.table.frame().sky_group, sky_point(direction, blur), -direction, 0)});
}

void FoundPoints::interpolate() {
  fragments_.interpolate_hits();
  for (size_t i = 0; i < fragments_.count; ++i) {
    const auto& [entry, to_eye, importance] = waiting_[i];
    entries_[entry].point =
        points_.add_seen(fragments_.record(i).surface->group, fragments_.point(i), to_eye, importance);
  }
  fragments_.count = 0;
}

std::vector<PointList>& FoundPoints::lists() {
  interpolate();
  return points_.lists();
}

void FoundPoints::pass_on_light() {
  for (PointList& list : lists()) {
    if (list.size > 0) shade(list, fragments_.table.frame());
  }
  for (const auto& [contribution, point] : entries_) {
    const glm::vec3 radiance = points_.shaded(point),
                    light = radiance * contribution.weight * (1 / (1 + contribution.aimed * luminance(radiance)));
    const float brightness = luminance(light);
    if (!(brightness > 0)) continue;
    *contribution.sum += contribution.is_luminance
                             ? glm::vec4(0, 0, 0, brightness)
                             : glm::vec4(light * std::min(1.f, contribution.brightest / brightness), 0);
  }
  entries_.clear();
  for (PointList& list : points_.lists()) {
    list.size = 0;
    // The shader reads every attribute that is not empty, and the next points may be more than these.
    for (size_t i = surface_attribute_count; i < attribute_count; ++i) list.attributes[i].clear();
  }
}

}  // namespace farframe
