// Rays through glass, with one point to a lane. It follows lane_points.h.
#if defined(FARFRAME_LANE_GLASS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_LANE_GLASS_H
#undef FARFRAME_LANE_GLASS_H
#else
#define FARFRAME_LANE_GLASS_H
#endif

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

// Finds the radiance from behind some points.
class GlassRays {
 public:
  HWY_INLINE explicit GlassRays(PathVertices& points)
      : points_(points),
        material_(points.material),
        settings_(points.frame.scene.settings),
        is_sharp_(points.roughness < rough_enough_to_blur),
        // Nothing averages what smooth glass shows, so any scatter would be grain.
        alpha_(select(is_sharp_, 1e-6f, points.roughness * points.roughness)) {}

  HWY_INLINE void trace() {
    // KHR_materials_dispersion puts red and blue this far either side of green. It triples the rays, so it is left
    // out where little would show.
    const float parting = (material_.ior - 1) * 0.025f * material_.dispersion;
    if (parting == 0 || !material_.has_volume || points_.is_scattered() || points_.rays_from_camera() > 1)
      return trace(material_.ior, glm::vec3(1));
    for (int channel = 0; channel < 3; ++channel)
      trace(std::max(1.f, material_.ior + parting * static_cast<float>(channel - 1)), glm::mat3(1)[channel]);
  }

 private:
  HWY_NOINLINE void trace(float ior, const glm::vec3& band) {
    // Rays that start from all over the pixel smooth the edges of what is behind.
    constexpr float shifts[Rounds::count][2] = {{0, 0}, {0.39f, 0.1f}, {-0.28f, 0.29f}, {-0.11f, -0.39f}};
    const mat3 axes = axes_around(points_.normal);
    const vec3 incoming = -above_horizon(points_.to_eye * axes);
    const float rough_count = !settings_.high_fidelity ? 4 : points_.is_supersampled() ? 8 : 16, ratio = 1 / ior;
    const float sharp_count = settings_.high_fidelity && points_.is_supersampled() ? 1 : 4;
    const bool is_smoothed = points_.is_seen_by_camera() && points_.frame.list.samples > 1;
    points_.for_each_sample(
        select(is_sharp_, sharp_count, rough_count), select(is_sharp_, 1.f, rough_count), settings_.high_fidelity,
        [&](const Sample& sample) HWY_ATTR {
          vec3 local = Refraction(incoming, sample_visible_normal(-incoming, alpha_, sample.u), ratio).direction;
          // A thin wall bends light back as it leaves, so only the scatter remains.
          if (!material_.has_volume)
            local = (local - Refraction(incoming, {0.f, 0.f, 1.f}, ratio).direction) * ior + incoming;
          const float* shift = shifts[is_smoothed ? sample.round : 0];
          const Rays rays{points_.below + (axes[0] * shift[0] + axes[1] * shift[1]) * points_.pixel,
                          normalize(axes * vec3(local.x, local.y, -abs(local.z))), sample.is_taken};
          if (material_.has_volume) return cross_volume(rays, ior, vec3(band) * sample.share, sample);
          look_through(rays, points_.nearest(rays), rays.is_cast, vec3(sample.share));
        });
  }

  // Adds what rays that have left the glass see.
  HWY_NOINLINE void look_through(const Rays& rays, const Hits& hits, Mask which, const vec3& weight) {
    const real importance = points_.importance * max(weight.x, max(weight.y, weight.z));
    points_.follow(rays, hits, which, 0.3f * alpha_, select(is_sharp_, max(importance, 0.f), 0.f), weight, INFINITY);
    which &= ~hits.is_hit;
    const real flat = background_share(rays);
    points_.follow_to_sky(rays.direction, which & (flat < 1.f),
                          points_.is_scattered() ? 0.6f : points_.roughness * 0.5f, weight * (1.f - flat));
    const glm::vec3 behind = glm::vec3(settings_.background) / static_cast<float>(settings_.exposure + 1e-9);
    if (bits(which & (flat > 0.f)) != 0) points_.add(select(which, weight * vec3(behind) * flat, vec3(0.f)));
  }

  // How much a ray that meets nothing sees of an opaque background, and not of the environment. In the studio the
  // background is a sheet behind the model, and rays that glass turns aside show the flags, which outline it.
  HWY_INLINE real background_share(const Rays& rays) const {
    if (settings_.background.a < 1 || settings_.environment.visible || points_.is_scattered()) return 0.f;
    if ((points_.frame.features & studio_feature) == 0) return 1.f;
    const vec3 ahead = points_.frame.list.view.perspective ? normalize(rays.origin) : vec3(0.f, 0.f, -1.f);
    return smoothstep(0.45f, 0.85f, dot(rays.direction, ahead));
  }

  // The smooth normals where rays meet the walls of a solid, facing the rays. It sets which of them do.
  HWY_NOINLINE vec3 find_walls(const Rays& rays, const Hits& hits, Mask& is_wall) const {
    const DrawableTable& table = points_.tracing().table;
    Fragments walls(table);
    is_wall = Mask{};
    for_each_lane(hits.is_hit, [&](size_t lane) {
      const Material& met = table[hits.each.drawables[lane]].group->material;
      if (!met.has_volume || met.transmission == 0) return;
      is_wall[lane] = -1;
      walls.add_hit(hits.each.ids[lane], in_lane(hits.position, lane), in_lane(rays.direction, lane), 1);
    });
    walls.interpolate_hits();
    float normals[3][width] = {};
    size_t next = 0;
    for_each_lane(is_wall, [&](size_t lane) {
      for (size_t axis = 0; axis < 3; ++axis) normals[axis][lane] = walls.values[normal_attribute][axis][next];
      ++next;
    });
    return {read(normals[0]), read(normals[1]), read(normals[2])};
  }

  // Follows rays inside a solid. At each wall some of a ray leaves, and the rest is reflected.
  HWY_NOINLINE void cross_volume(Rays rays, float ior, vec3 weight, const Sample& sample) {
    constexpr int most_reflections = 8;
    const glm::vec3 absorption = glm::log2(glm::max(material_.attenuation_color, 1e-6f)) *
                                 static_cast<float>(points_.frame.list.view.unit / material_.attenuation_distance);
    const float head_on = (ior - 1) / (ior + 1), f90 = material_.specular_strength;
    const float faintest = points_.is_seen_by_camera() && settings_.high_fidelity ? 0.02f : 0.15f;
    real left = 1.f;
    for (int i = 0; bits(rays.is_cast) != 0; ++i) {
      const Hits hits = points_.nearest(rays);
      weight *= vec3(exp2(hits.distance * absorption.x), exp2(hits.distance * absorption.y),
                     exp2(hits.distance * absorption.z));
      Mask is_wall;
      const vec3 normal = find_walls(rays, hits, is_wall);
      look_through(rays, hits, rays.is_cast & ~is_wall, weight * left);
      if (bits(is_wall) == 0) return;

      const mat3 axes = axes_around(normal);
      const vec3 back = above_horizon(-rays.direction * axes);
      const vec2 u{fract(sample.onward.x + 0.618034f * static_cast<float>(i)), sample.onward.y};
      const vec3 facet = sample_visible_normal(back, alpha_, u), mirrored = reflect(-back, facet);
      const Refraction out(-back, facet, ior);

      const real reflected = select(out.is_trapped, 1.f, schlick(head_on * head_on * f90, f90, out.cosine));
      // What is too faint to follow leaves with the rest, so that no light is lost.
      const Mask is_last = left * reflected < (i == most_reflections ? 2 : faintest);
      const vec3 clear = normal * clearance_at(points_.frame.list.view, hits.position),
                 local = select(out.is_trapped, -back, out.direction);
      const Rays leaving{hits.position - clear, axes * vec3(local.x, local.y, -abs(local.z)),
                         is_wall & (is_last | ~out.is_trapped)};
      look_through(leaving, points_.nearest(leaving), leaving.is_cast,
                   weight * left * select(is_last, 1.f, 1.f - reflected));
      left *= reflected;
      rays = {hits.position + clear, axes * vec3(mirrored.x, mirrored.y, abs(mirrored.z)), is_wall & ~is_last};
    }
  }

  PathVertices& points_;
  const Material& material_;
  const Settings& settings_;
  Mask is_sharp_;
  real alpha_;
};

}  // namespace farframe::HWY_NAMESPACE::glsl
HWY_AFTER_NAMESPACE();

#endif
