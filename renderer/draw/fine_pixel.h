#pragma once

#include "renderer/draw/facet.h"

namespace farframe {

// A shortcut for most pixels of a dense mesh: where four samples fall on tiny, flat, unpainted triangles of one
// drawable, all four are worked out at once, one to a lane. Gives their mean as one point, or returns false if any of
// that does not hold or they do not look alike.
[[gnu::always_inline]] inline bool average_fine_pixel(const FacetSource& from, IntLanes ids,
                                                      const Sightlines& sightlines, Lanes centre, Point& point) {
  struct Vectors {
    Lanes x, y, z;
  };
  const glm::vec3* corners[3][4];
  for (int i = 0; i < 4; ++i) {
    const uint32_t triangle = ids[i] - from.first_id;
    if (triangle >= from.count || (from.creased && from.creased->find(triangle))) return false;
    for (uint32_t n = 0; n < 3; ++n)
      corners[n][i] = &from.positions[from.indices ? from.indices[3 * triangle + n] : 3 * triangle + n];
  }
  const auto fetch = [](const glm::vec3* const(&at)[4]) {
    return Vectors{{at[0]->x, at[1]->x, at[2]->x, at[3]->x},
                   {at[0]->y, at[1]->y, at[2]->y, at[3]->y},
                   {at[0]->z, at[1]->z, at[2]->z, at[3]->z}};
  };
  const auto turn = [&m = from.linear](Lanes x, Lanes y, Lanes z) {
    return Vectors{x * m.x[0] + y * m.y[0] + z * m.z[0], x * m.x[1] + y * m.y[1] + z * m.z[1],
                   x * m.x[2] + y * m.y[2] + z * m.z[2]};
  };
  const Vectors a = fetch(corners[0]), b = fetch(corners[1]), c = fetch(corners[2]);
  const Vectors u = turn(b.x - a.x, b.y - a.y, b.z - a.z), v = turn(c.x - a.x, c.y - a.y, c.z - a.z);
  const Vectors start = turn(a.x - from.pivot[0], a.y - from.pivot[1], a.z - from.pivot[2]);
  const Vectors area{u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};

  const Lanes across = sightlines.across(centre), origin = sightlines.perspective ? Lanes{} : across,
              ray = across - origin;
  const Lanes approach = area.x * ray[0] + area.y * ray[1] - area.z, z = start.z + from.offset[2];
  const Lanes gap = area.x * (start.x + (from.offset[0] - origin[0])) +
                    area.y * (start.y + (from.offset[1] - origin[1])) + area.z * z;
  const Lanes depths = min_lanes(max_lanes(gap / approach, -z - max_lanes(max_lanes(u.z, v.z), Lanes{})),
                                 -z - min_lanes(min_lanes(u.z, v.z), Lanes{}));
  const Lanes scale = (approach > 0 ? -1.f : 1.f) / sqrt_lanes(area.x * area.x + area.y * area.y + area.z * area.z);
  const Vectors n{area.x * scale, area.y * scale, area.z * scale};

  const auto mean = [](Lanes values) {
    const Lanes pairs = values + shuffle<2, 3, 0, 1>(values);
    return (pairs + shuffle<1, 0, 3, 2>(pairs)) * 0.25f;
  };
  const Vectors normal{mean(n.x), mean(n.y), mean(n.z)};
  const Lanes depth = mean(depths), most_gap = (sightlines.perspective ? depth : Lanes{} + 1) *
                                               (most_pixels_apart / 2 * sightlines.per_focal[0]);
  const IntLanes is_alike = (n.x * normal.x + n.y * normal.y + n.z * normal.z >= least_alike_cosine) &
                            (max_lanes(depths - depth, depth - depths) <= most_gap);
  if ((is_alike[0] & is_alike[1] & is_alike[2] & is_alike[3]) == 0) return false;
  point[position_attribute] = to_vector(origin + (ray - Lanes{0, 0, 1}) * depth);
  point[normal_attribute] = to_vector(Lanes{normal.x[0], normal.y[0], normal.z[0]});
  return true;
}

}  // namespace farframe
