#include "renderer/cpu/trace/light_paths.h"

#include <bit>

#include "renderer/cpu/trace/denoise.h"

namespace farframe {
namespace {

// Light bounces this many times. The shader estimates the rest from how enclosed the last point is.
constexpr int most_bounces = 2;
constexpr int most_refractions = 5;
constexpr int shadow_rays = 4;
constexpr float key_light_radius = 0.12f, lamp_radius = 0.02f;

bool bounces(const Frame& frame, int depth) {
  return frame.scene.settings.high_fidelity && depth < most_bounces;
}

}  // namespace

std::vector<int> traced_attributes(const Frame& frame, const ShadingGroup& group, int depth) {
  const Settings& settings = frame.scene.settings;
  std::vector<int> attributes;
  if (group.is_sky || group.material.shading == Shading::unlit) return attributes;
  if (settings.high_fidelity || settings.ambient_occlusion) attributes.push_back(surroundings_attribute);
  if (bounces(frame, depth)) attributes.push_back(reflection_attribute);
  if (bounces(frame, depth) && group.material.clearcoat > 0) attributes.push_back(coat_attribute);
  if (group.material.transmission > 0 && depth < most_refractions) attributes.push_back(transmission_attribute);
  for (size_t i = 0; 4 * i < frame.shadow_slots; ++i) attributes.push_back(shadows_attribute + static_cast<int>(i));
  return attributes;
}

// A point that rays leave from.
struct LightPaths::PathVertex {
  const Material& material;
  glm::vec3 above, below;
  glm::vec3 normal, to_eye;
  float roughness;
  float picture_size;  // What the picture's height spans there.
  float importance;    // As in eye_attribute. It decides how many rays leave.
  uint32_t pattern;    // Its place in the denoiser's tile.
  Random random;
};

LightPaths::LightPaths(const Frame& frame, const RayCaster& caster, int depth)
    : frame_(frame), caster_(caster), depth_(depth), found_(frame, 256) {}

// The camera's own points share out an even spread of `count` samples each with their neighbours. Later points take
// one at random, or many if they are seen plainly, as through clear glass.
template <class Sample>
void LightPaths::for_each_sample(PathVertex& vertex, int count, const Sample& sample) const {
  if (depth_ > 0)
    count = std::max(1, static_cast<int>(vertex.importance * static_cast<float>(count > 4 ? 4 * count : count)));
  const glm::vec2 shift{vertex.random.next() / static_cast<float>(count), vertex.random.next()};
  const float share = 1 / static_cast<float>(count);
  for (int i = 0; i < count; ++i) {
    sample(depth_ == 0 ? lattice_point(i * denoise_patterns + vertex.pattern, count * denoise_patterns)
                       : fract(lattice_point(i, count) + shift),
           share);
  }
}

template <class Sample>
float LightPaths::average(PathVertex& vertex, int count, const Sample& sample) const {
  float sum = 0, taken = 0;
  for_each_sample(vertex, count, [&](const glm::vec2& u, float share) {
    sum += sample(u, share);
    ++taken;
  });
  return sum / taken;
}

void LightPaths::follow(const RayCaster::Hit& hit, float importance, const Contribution& contribution) {
  pending_.push_back({hit, importance, contribution});
  if (pending_.size() == Fragments::capacity) interpolate_pending();
}

void LightPaths::interpolate_pending() {
  Fragments fragments(caster_.table());
  for (const Pending& pending : pending_) pending.hit.add_to(fragments);
  fragments.interpolate_hits();
  for (size_t i = 0; i < pending_.size(); ++i) {
    const auto& [hit, importance, contribution] = pending_[i];
    contributions_.emplace_back(contribution).point =
        found_.add_seen(hit.group, fragments.point(i), -hit.direction, importance);
  }
  pending_.clear();
}

float LightPaths::sees_light(PathVertex& vertex, const glm::vec4& light, float radius) const {
  const glm::vec3 offset = glm::vec3(light) - vertex.above * light.w;
  if (!(dot(offset, vertex.normal) > 0)) return 0;
  const glm::mat3 axes = axes_around(normalize(offset));
  return average(vertex, shadow_rays, [&](const glm::vec2& u, float /*share*/) {
    const Ray ray{vertex.above, normalize(axes * glm::vec3(sample_disk(u) * radius, 1)),
                  light.w > 0 ? 0.999f * length(offset) : INFINITY};
    return caster_.transmittance(ray);
  });
}

void LightPaths::trace_shadows(PathVertex& vertex, PointList& list, size_t index) const {
  const auto slot = [&](size_t i) -> float& {
    return list.attributes[shadows_attribute + i / 4][index][static_cast<int>(i % 4)];
  };
  if ((frame_.features & studio_feature) != 0)
    slot(0) = sees_light(vertex, {frame_.lighting.key_light, 0}, key_light_radius);
  for (size_t i = 1; i < frame_.shadow_slots; ++i)
    slot(i) = sees_light(vertex, {frame_.lamps[i - 1].place, frame_.lamps[i - 1].is_near}, lamp_radius);
}

// A direction about as often as light from it falls on the surface (Talbot et al., "Importance Resampling for Global
// Illumination", 2005).
glm::vec3 LightPaths::toward_light(const glm::vec3& normal, const glm::vec2& u) const {
  constexpr size_t candidates = 8;
  if (frame_.environment) {
    const std::vector<glm::vec3>& directions = frame_.environment->blurred.light_directions;
    const Lighting& lighting = frame_.lighting;
    const glm::mat3 to_environment(lighting.to_environment_x, lighting.to_environment_y, lighting.to_environment_z);
    const glm::vec3 facing = to_environment * normal;
    const size_t stride = directions.size() / candidates,
                 first = static_cast<size_t>(u.x * static_cast<float>(stride)) % stride;
    std::array<float, candidates> totals{};
    float total = 0;
    for (size_t i = 0; i < candidates; ++i)
      totals[i] = total += std::max(0.f, dot(directions[first + i * stride], facing));
    const size_t chosen = std::ranges::upper_bound(totals, u.y * total) - totals.begin();
    if (chosen < candidates) return directions[first + chosen * stride] * to_environment;
  }
  return axes_around(normal) * sample_cosine(u);
}

// In w, the share of the environment's light that arrives. In the rest, the mean radiance from other surfaces.
void LightPaths::trace_surroundings(PathVertex& vertex, glm::vec4& result) {
  // Plain ambient occlusion looks only nearby, or the inside of a room would be black.
  constexpr int rays = 11;
  const bool is_near = !frame_.scene.settings.high_fidelity;
  result.w = average(vertex, rays, [&](const glm::vec2& u, float /*share*/) {
    const float reach =
        is_near ? 0.4f * vertex.picture_size * std::sqrt(third_coordinate(u, rays * denoise_patterns)) : INFINITY;
    return caster_.transmittance({vertex.above, toward_light(vertex.normal, u), reach});
  });
  if (!bounces(frame_, depth_)) return;
  // One ray that finds a glint would light a whole patch.
  const float brightest =
      24 * std::max(frame_.environment ? frame_.environment->blurred.mean_luminance *
                                             static_cast<float>(frame_.scene.settings.environment.intensity)
                                       : 0,
                    1 / static_cast<float>(frame_.scene.settings.exposure + 1e-9));
  const glm::mat3 axes = axes_around(vertex.normal);
  for_each_sample(vertex, 10, [&](const glm::vec2& u, float share) {
    if (const auto hit = caster_.nearest({vertex.above, axes * sample_cosine(u)}, 0.1f, vertex.random))
      follow(*hit, -1, {&result, glm::vec3(share), brightest});
  });
}

// The same for the directions that the surface mirrors.
void LightPaths::trace_reflection(PathVertex& vertex, const glm::vec3& normal, float roughness, glm::vec4& result) {
  const glm::mat3 axes = axes_around(normal);
  const glm::vec3 to_eye = max(vertex.to_eye * axes, glm::vec3(-1, -1, 0.01f));
  const float alpha = std::max(roughness * roughness, 1e-4f);
  const bool is_sharp = roughness < rough_enough_to_blur;
  result.w = average(vertex, is_sharp ? 2 : 5, [&](const glm::vec2& u, float share) {
    glm::vec3 local = normalize(reflect(-to_eye, sample_visible_normal(to_eye, alpha, u)));
    local.z = std::abs(local.z);
    const auto hit = caster_.nearest({vertex.above, axes * local}, alpha * 0.3f, vertex.random);
    const float importance = vertex.importance < 0 || roughness > 0.35f ? -1
                             : is_sharp ? vertex.importance * share * std::max(0.1f, vertex.material.metallic)
                                        : 0;
    if (hit) follow(*hit, importance, {&result, glm::vec3(share), INFINITY});
    return hit ? 0.f : 1.f;
  });
}

// Adds what a ray that has left glass sees.
void LightPaths::look_through(const PathVertex& vertex, const Ray& ray, const std::optional<RayCaster::Hit>& hit,
                              const glm::vec3& weight, glm::vec4& result) {
  const Settings& settings = frame_.scene.settings;
  const float importance = vertex.importance < 0                     ? -1
                           : vertex.roughness < rough_enough_to_blur ? vertex.importance * luminance(weight)
                                                                     : 0;
  if (hit) {
    follow(*hit, importance, {&result, weight, INFINITY});
  } else if (settings.background.a == 1 && !settings.environment.visible) {
    result += glm::vec4(weight * glm::vec3(settings.background) / static_cast<float>(settings.exposure + 1e-9), 0);
  } else {
    const Point sky = sky_point(ray.direction, vertex.importance < 0 ? 0.8f : vertex.roughness / 2);
    contributions_.push_back({&result, weight, INFINITY, found_.add_seen(frame_.sky_group, sky, -ray.direction, 0)});
  }
}

// Follows a ray inside a solid. At each wall some of it leaves, and the rest is reflected.
void LightPaths::cross_volume(PathVertex& vertex, Ray ray, glm::vec3 weight, glm::vec4& result) {
  constexpr int most_reflections = 8;
  const Material& material = vertex.material;
  const glm::vec3 absorption = log(max(material.attenuation_color, 1e-6f)) *
                               static_cast<float>(frame_.list.view.unit / material.attenuation_distance);
  const float head_on = (material.ior - 1) / (material.ior + 1), f0 = head_on * head_on * material.specular_strength;
  float left = 1;
  for (int i = 0;; ++i) {
    const auto hit = caster_.nearest(ray, 0, vertex.random);
    if (hit) weight *= exp(absorption * hit->distance);
    const Material* met = hit ? &frame_.groups[hit->group].material : nullptr;
    if (!met || !met->has_volume || met->transmission == 0)
      return look_through(vertex, ray, hit, weight * left, result);
    const Point wall = caster_.interpolate(*hit);
    const glm::vec3 normal = wall[normal_attribute], out = refract(ray.direction, normal, material.ior);
    const bool is_trapped = !(dot(out, out) > 0.5f);
    const float reflected =
        is_trapped ? 1 : glm::mix(f0, material.specular_strength, std::pow(1 - std::abs(dot(out, normal)), 5.f));
    // What is too faint to follow leaves with the rest, so that no light is lost.
    const bool is_last = left * reflected < (depth_ == 0 ? 0.02f : 0.2f) || i == most_reflections;
    if (!is_trapped || is_last) {
      const Ray leaving{caster_.start_at(wall[position_attribute], normal, -1), is_trapped ? ray.direction : out};
      look_through(vertex, leaving, caster_.nearest(leaving, 0, vertex.random),
                   weight * left * (is_last ? 1 : 1 - reflected), result);
    }
    if (is_last) return;
    left *= reflected;
    ray = {caster_.start_at(wall[position_attribute], normal, 1), reflect(ray.direction, normal)};
  }
}

// The radiance from behind the surface.
void LightPaths::trace_transmission(PathVertex& vertex, glm::vec4& result) {
  const Material& material = vertex.material;
  const glm::mat3 axes = axes_around(vertex.normal);
  const glm::vec3 to_eye = normalize(max(vertex.to_eye * axes, glm::vec3(-1, -1, 0.01f)));
  const float alpha = std::max(vertex.roughness * vertex.roughness, 1e-4f),
              pixel = vertex.picture_size / static_cast<float>(frame_.list.view.height);
  const int most = frame_.scene.settings.high_fidelity ? 4 : 2;
  const int count = vertex.roughness >= rough_enough_to_blur ? most
                    : depth_ == 0                            ? std::min(most, frame_.list.samples)
                                                             : 1;
  int sample = 0;
  for_each_sample(vertex, count, [&](const glm::vec2& u, float share) {
    const glm::vec3 bent = refract(-to_eye, sample_visible_normal(to_eye, alpha, u), 1 / material.ior);
    // A thin wall bends light back as it leaves, so only the scatter remains.
    glm::vec3 local =
        material.has_volume ? bent : (bent - refract(-to_eye, {0, 0, 1}, 1 / material.ior)) * material.ior - to_eye;
    local.z = -std::abs(local.z);
    // Rays that start from all over the pixel smooth the edges of what is behind.
    const glm::vec2 shift =
        depth_ == 0 ? (sample_position(count == 2 ? 3 * sample++ : sample++, count) - 0.5f) * pixel : glm::vec2(0);
    const Ray ray{vertex.below + axes * glm::vec3(shift, 0), normalize(axes * local)};
    if (material.has_volume) {
      cross_volume(vertex, ray, glm::vec3(share), result);
    } else {
      look_through(vertex, ray, caster_.nearest(ray, alpha * 0.3f, vertex.random), glm::vec3(share), result);
    }
  });
}

void LightPaths::trace(PointList& list, const glm::vec4* lobes, size_t begin, size_t end) {
  const View& view = frame_.list.view;
  auto& attributes = list.attributes;
  for (size_t i = begin; i < end; ++i) {
    const glm::vec4& position = attributes[position_attribute][i];
    const glm::vec3 normal = normalize(glm::vec3(attributes[normal_attribute][i]));
    const glm::vec3 to_eye = depth_ > 0         ? glm::vec3(attributes[eye_attribute][i])
                             : view.perspective ? -normalize(glm::vec3(position))
                                                : glm::vec3(0, 0, 1);
    PathVertex vertex{frame_.groups[list.group].material,
                      caster_.start_at(position, normal, 1),
                      caster_.start_at(position, normal, -1),
                      lobes[i],
                      to_eye,
                      lobes[i].w,
                      std::abs(view.pixel_size_at(position)) * static_cast<float>(view.height),
                      depth_ == 0 ? 1 : attributes[eye_attribute][i].w,
                      depth_ == 0 ? denoise_pattern(view, position) : 0,
                      Random(std::bit_cast<uint32_t>(position.x) * 0x9e3779b1u ^
                             std::bit_cast<uint32_t>(position.y) * 0x27d4eb2fu ^ std::bit_cast<uint32_t>(to_eye.z))};
    if (!attributes[shadows_attribute].empty()) trace_shadows(vertex, list, i);
    if (!attributes[surroundings_attribute].empty()) trace_surroundings(vertex, attributes[surroundings_attribute][i]);
    if (!attributes[reflection_attribute].empty() && vertex.material.shading != Shading::phong)
      trace_reflection(vertex, vertex.normal, vertex.roughness, attributes[reflection_attribute][i]);
    if (!attributes[coat_attribute].empty())
      trace_reflection(vertex, normal, vertex.material.clearcoat_roughness, attributes[coat_attribute][i]);
    if (!attributes[transmission_attribute].empty()) trace_transmission(vertex, attributes[transmission_attribute][i]);
  }
  interpolate_pending();
}

void LightPaths::add_found_light() const {
  for (const Contribution& contribution : contributions_) {
    const glm::vec3 radiance = found_.shaded(contribution.point);
    const float brightness = luminance(radiance);
    if (brightness > 0)
      *contribution.sum +=
          glm::vec4(radiance * contribution.weight * std::min(1.f, contribution.brightest / brightness), 0);
  }
}

}  // namespace farframe
