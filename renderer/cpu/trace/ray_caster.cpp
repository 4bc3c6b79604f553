#include "renderer/cpu/trace/ray_caster.h"

#include "renderer/cpu/shade/shader.h"

namespace farframe {

RayScene make_ray_scene(BvhCache& cache, const Frame& frame) {
  std::vector<size_t> drawables;
  for (size_t i = 0; i < frame.surfaces.size(); ++i) {
    if (frame.surfaces[i].stops_rays) drawables.push_back(i);
  }
  const bool has_many_rays = frame.scene.settings.high_fidelity || frame.scene.settings.ambient_occlusion;
  return {cache, frame.list, drawables, has_many_rays ? BvhQuality::good : BvhQuality::rough};
}

RayCaster::RayCaster(const RayScene& scene, const DrawableTable& table)
    : scene_(scene),
      frame_(table.frame()),
      table_(table),
      is_all_solid_(std::ranges::all_of(frame_.groups, [](const ShadingGroup& group) {
        return group.is_sky || (group.material.alpha_mode == AlphaMode::opaque && group.material.transmission == 0);
      })) {}

Point RayCaster::interpolate(const Hit& hit) const {
  Fragments fragments(table_);
  hit.add_to(fragments);
  fragments.interpolate_hits();
  return fragments.point(0);
}

std::optional<RayCaster::Hit> RayCaster::nearest(const Ray& ray, float spread, Random& random) const {
  return walk(ray, spread,
              [&](float opacity, const ShadingGroup& /*group*/) { return opacity >= 1 || random.next() < opacity; });
}

float RayCaster::transmittance(const Ray& ray) const {
  constexpr float clear_glass = 0.85f;
  if (!scene_.is_blocked(ray)) return 1;
  if (is_all_solid_) return 0;
  float clear = 1;
  const auto stops = [&](float opacity, const ShadingGroup& group) {
    clear *= 1 - opacity * (1 - clear_glass * group.material.transmission * luminance(*group.material.color));
    return clear < 0.01f;
  };
  return walk(ray, 0, stops) ? 0 : clear;
}

glm::vec3 RayCaster::start_at(const glm::vec4& position, const glm::vec3& normal, float side) const {
  // A point that stands for several triangles can lie a little under them.
  const View& view = frame_.list.view;
  const float pixel = std::abs(view.pixel_size_at(position)), rounding = 7e-7f * view.far;
  const float clearance = std::max(0.3f * pixel, std::min(rounding, 20 * pixel + 2e-6f));
  return glm::vec3(position) + normal * (side > 0 ? clearance + position.w : -clearance);
}

template <class Stops>
std::optional<RayCaster::Hit> RayCaster::walk(const Ray& ray, float spread, const Stops& stops) const {
  constexpr int most_surfaces = 64;
  float start = 0;
  for (int passed = 0;; ++passed) {
    auto found = scene_.nearest(ray, start);
    if (!found) return std::nullopt;
    // A ray that leaves glass must meet its back, whatever touches it there.
    if (const DrawableRecord& first = table_[found->drawable];
        found->is_from_behind && first.drawable->biased != Winding::none && first.group->material.transmission == 0)
      found = scene_.front_twin(ray, *found).value_or(*found);
    const DrawableRecord& record = table_[found->drawable];
    const glm::vec3 position = ray.origin + ray.direction * found->distance;
    const float width = std::abs(frame_.list.view.pixel_size_at(position)) + spread * found->distance;
    const Hit hit{found->id, record.surface->group, position, ray.direction, found->distance, width};
    const bool is_opaque = record.group->material.alpha_mode == AlphaMode::opaque;
    if (stops(is_opaque ? 1 : color_at(frame_, hit.group, interpolate(hit)).a, *record.group) ||
        passed == most_surfaces)
      return hit;
    start = hit.distance * (1 + 1e-5f) + 1e-7f;
  }
}

}  // namespace farframe
