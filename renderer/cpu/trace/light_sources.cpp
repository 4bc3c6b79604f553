#include "renderer/cpu/trace/light_sources.h"

#include "base/sampling.h"
#include "renderer/cpu/shade/shader.h"

namespace farframe {

LightSources::LightSources(const Frame& frame) : list_(frame.list) {
  if (frame.environment) find_sky(frame);
  if (frame.scene.settings.high_fidelity) find_glows(frame);
}

void LightSources::find_sky(const Frame& frame) {
  const Lighting& lighting = frame.lighting;
  const PrefilteredPanorama& panorama = frame.environment->blurred;
  const glm::mat3 to_environment(lighting.to_environment_x, lighting.to_environment_y, lighting.to_environment_z);
  for (const glm::vec3& direction : panorama.light_directions)
    sky_directions_.emplace_back(direction * to_environment, 0);
  if (!frame.scene.settings.high_fidelity) return;

  sky_power_ = 4 * std::numbers::pi_v<float> * panorama.mean_luminance * lighting.environment_intensity;
  PointLists points(frame, sky_directions_.size());
  for (const glm::vec4& direction : sky_directions_)
    points.add_seen(frame.sky_group, sky_point(direction, sky_blur), -direction, 0);
  PointList& list = points.lists()[0];
  shade(list, frame);
  for (size_t i = 0; i < list.size; ++i) {
    sky_directions_[i].w = luminance(list.shaded[i]);
    sky_hues_.push_back(list.shaded[i] / std::max(sky_directions_[i].w, 1e-20f));
  }
}

void LightSources::find_glows(const Frame& frame) {
  constexpr size_t most_triangles = 1 << 20;
  glows_.resize(frame.surfaces.size());
  double power = 0;
  for (uint32_t i = 0; i < frame.surfaces.size(); ++i) {
    const ShadingGroup& group = frame.groups[frame.surfaces[i].group];
    const float glow = luminance(group.material.emissive);
    const size_t count = list_.drawables[i].mesh->primitive_count();
    if (!frame.surfaces[i].stops_rays || group.texture(TextureSlot::emissive) ||
        !(glow * frame.lighting.exposure > 0.5f) || triangles_.size() + count > most_triangles)
      continue;
    glows_[i] = glow;
    for (uint32_t id = list_.first_ids[i]; id < list_.first_ids[i] + count; ++id) {
      const auto [a, b, c] = corners_of(i, id);
      const float own = glow * length(cross(b - a, c - a)) / 2;
      if (std::isnormal(own)) triangles_.push_back({i, id, power += own});
    }
  }
}

std::array<glm::vec3, 3> LightSources::corners_of(uint32_t drawable, uint32_t id) const {
  const Drawable& from = list_.drawables[drawable];
  const auto corner = [&](size_t i) {
    return from.place(from.mesh->position_at(size_t{3} * (id - from.first_id) + i));
  };
  return {corner(0), corner(1), corner(2)};
}

LightSources::Glow LightSources::pick_glow(const glm::vec2& u) const {
  const double wanted = u.x * triangles_.back().power_so_far;
  const auto picked =
      std::ranges::upper_bound(triangles_.begin(), triangles_.end() - 1, wanted, {}, &Triangle::power_so_far);
  const double before = picked == triangles_.begin() ? 0 : picked[-1].power_so_far;
  const auto along = static_cast<float>(std::sqrt((wanted - before) / (picked->power_so_far - before)));
  const auto [a, b, c] = corners_of(picked->drawable, picked->id);
  return {mix(a, mix(b, c, u.y), along), picked->id};
}

float LightSources::glow_density(uint32_t drawable, uint32_t id, const glm::vec3& direction, float distance) const {
  if (!any_glow() || glows_[drawable] == 0) return 0;
  const auto [a, b, c] = corners_of(drawable, id);
  const float cosine = std::abs(dot(normalize(cross(b - a, c - a)), direction));
  return static_cast<float>(glows_[drawable] / triangles_.back().power_so_far) * distance * distance /
         std::max(1e-6f, cosine);
}

}  // namespace farframe
