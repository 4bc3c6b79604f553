#include "renderer/cpu/trace/ground.h"

#include "base/parallel.h"

namespace farframe {

GroundShadow::GroundShadow(const Box<double>& bounds, const View& view, const RayCaster& caster)
    : view_(view), darkness_(size_t{cells} * cells) {
  constexpr int rays = 12, patterns = 9;
  const double size = std::max(bounds.longest_side(), 1e-30), reach = 0.22 * size;
  const glm::dvec3 span = bounds.size() + 2.1 * reach;
  const glm::dmat4 from_floor =
      view.from_world * translation_matrix(bounds.center() - glm::dvec3(span.x, bounds.size().y, span.z) / 2.0) *
      scale_matrix({span.x / (cells - 1), size, span.z / (cells - 1)});
  to_floor_ = inverse(glm::dmat3(from_floor));
  floor_origin_ = from_floor[3];
  const glm::mat3 turn = glm::dmat3(view.from_world) * view.unit;

  parallel_for(cells, [&](size_t z) {
    for (size_t x = 0; x < cells; ++x) {
      // A little below, so that what rests on the floor is in the way.
      const glm::vec3 origin = transform_point(from_floor, {x, -1e-3, z});
      for (int i = 0; i < rays; ++i) {
        const glm::vec2 u = lattice_point(i * patterns + x % 3 + z % 3 * 3, rays * patterns);
        const glm::vec3 up = sample_cosine(u);
        // A ray looks only so far sideways, so the shadow ends, but a table's top still casts one.
        const double length =
            reach * (0.25 + 0.75 * third_coordinate(u, rays * patterns)) / std::max(0.15f, std::sqrt(u.x)) / view.unit;
        darkness_[z * cells + x] +=
            (1 - caster.transmittance({origin, turn * glm::vec3(up.x, up.z, up.y), static_cast<float>(length)})) / rays;
      }
    }
  });
  for (const int step : {1, cells, 1, cells}) blur(step);
}

void GroundShadow::blur(int step) {
  const std::vector<float> sharp = darkness_;
  for (size_t i = step; i + step < sharp.size(); ++i) darkness_[i] = (sharp[i - step] + sharp[i] + sharp[i + step]) / 3;
}

float GroundShadow::darkness_at(const glm::vec2& pixel) const {
  const glm::vec3 eye = view_.unproject(pixel, 0);
  const glm::vec3 start = to_floor_ * (eye - floor_origin_), along = to_floor_ * (view_.unproject(pixel, 1) - eye);
  if (along.y >= 0 || (view_.perspective && start.y <= 0)) return 0;
  const glm::vec3 met = start - along * (start.y / along.y);
  if (!(met.x >= 0 && met.z >= 0 && met.x < cells - 1 && met.z < cells - 1)) return 0;
  const float* corner = &darkness_[static_cast<size_t>(met.z) * cells + static_cast<size_t>(met.x)];
  const glm::vec3 share = fract(met);
  const float darkness =
      glm::mix(glm::mix(corner[0], corner[1], share.x), glm::mix(corner[cells], corner[cells + 1], share.x), share.z);
  // It fades out before the picture's edge, which would otherwise show on a page.
  const glm::vec2 size(view_.width, view_.height),
      fade = smoothstep(0.f, 0.07f * std::min(size.x, size.y), min(pixel, size - pixel));
  return 0.7f * darkness * fade.x * fade.y;
}

}  // namespace farframe
