// Rays along what a surface mirrors, with one point to a lane. It follows lane_points.h.
#if defined(FARFRAME_LANE_GLOSS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_LANE_GLOSS_H
#undef FARFRAME_LANE_GLOSS_H
#else
#define FARFRAME_LANE_GLOSS_H
#endif

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

// Finds the mean radiance over the lobes of some points' gloss or clear coat. Rays go by GGX's visible facets, and
// count for what each facet reflects and lets out.
//
// A lobe that is traced whole takes in the panorama too. Its small, bright lights would be found by few of those rays,
// so as many again are aimed at them, and the two kinds are weighed by the balance heuristic (Veach and Guibas,
// "Optimally Combining Sampling Techniques", 1995).
class GlossRays {
 public:
  HWY_INLINE GlossRays(PathVertices& points, int attribute)
      : points_(points),
        lights_(points.tracing().lights),
        metallic_(attribute == coat_attribute ? 0 : points.material.metallic),
        axes_(axes_around(attribute == coat_attribute ? points.smooth_normal : points.normal)),
        roughness_(attribute == coat_attribute ? points.material.clearcoat_roughness : points.roughness),
        alpha_(max(roughness_ * roughness_, 1e-4f)),
        to_eye_(above_horizon(points.to_eye * axes_)),
        is_sharp_(roughness_ < rough_enough_to_blur),
        is_whole_(points.is_seen_by_camera() && is_traced_whole(points.frame, points.material, attribute, 1)
                      ? ~is_sharp_ & points.is_present
                      : Mask{}) {}

  HWY_INLINE void trace() {
    const real rough_count = points_.is_supersampled() ? (metallic_ > 0 ? 8.f : 4.f) : metallic_ > 0 ? 16.f : 8.f;
    const real count = select(is_sharp_, points_.is_supersampled() ? 1.f : 4.f, rough_count);
    const real per_weight = 1.f / mean_weight();
    real open = 0.f, total = 0.f;
    points_.for_each_sample(
        count, select(is_sharp_, 1.f, metallic_ > 0 ? 16.f : 4.f), true, [&](const Sample& sample) HWY_ATTR {
          const vec3 facet = sample_visible_normal(to_eye_, alpha_, sample.u), local = reflect(-to_eye_, facet);
          const real share = sample.share * weight_of(facet, local) * per_weight;
          const Rays rays{points_.above, axes_ * local, sample.is_taken & (local.z > 0.f)};
          const Hits hits = points_.nearest(rays);
          follow(rays, hits, share, sample);
          total += select(rays.is_cast, share, 0.f);
          open += select(rays.is_cast & ~hits.is_hit, share, 0.f);
          if (bits(is_whole_) == 0) return;
          points_.follow_to_sky(rays.direction, is_whole_ & rays.is_cast & ~hits.is_hit, LightSources::sky_blur,
                                vec3(share), aimed_density() / density_of(facet));
          aim_at_sky(sample, per_weight);
        });
    points_.add(3, select(is_whole_, 0.f, select(total > 0.f, open / total, 1.f)));
    points_.follow_to_sky(axes_ * vec3(-to_eye_.x, -to_eye_.y, to_eye_.z), is_whole_, roughness_, vec3(1.f), 0.f, true);
  }

 private:
  HWY_INLINE real fresnel(real cosine) const { return schlick(glm::mix(0.04f, 0.7f, metallic_), 1.f, cosine); }

  // With Smith's masking in its height-correlated form, over that of the facets that are seen.
  HWY_INLINE real weight_of(const vec3& facet, const vec3& to_light) const {
    const real rise = max(to_light.z, 0.f), seen = to_eye_.z;
    return fresnel(dot(facet, to_eye_)) * rise * (seen + spread_at(seen)) /
           (rise * spread_at(seen) + seen * spread_at(rise));
  }
  HWY_INLINE real spread_at(real cosine) const { return sqrt(mix(cosine * cosine, 1.f, alpha_ * alpha_)); }

  HWY_NOINLINE real mean_weight() const {
    const int count = points_.is_seen_by_camera() ? 55 : 8;
    real sum = 0.f;
    for (int i = 0; i < count && bits(~is_sharp_) != 0; ++i) {
      const vec3 facet = sample_visible_normal(to_eye_, alpha_, lattice_point(Mask{} + i, static_cast<float>(count)));
      sum += weight_of(facet, reflect(-to_eye_, facet));
    }
    return select(is_sharp_, fresnel(to_eye_.z), max(sum * (1 / static_cast<float>(count)), 1e-6f));
  }

  // How often a ray that goes by the facets leaves by this one, per steradian of its direction.
  HWY_INLINE real density_of(const vec3& facet) const {
    const real squared = alpha_ * alpha_, d = facet.x * facet.x + facet.y * facet.y + facet.z * facet.z * squared;
    return squared / (2 * pi * d * d * (to_eye_.z + spread_at(to_eye_.z)));
  }
  // The same for the candidates of one ray that is aimed at the sky, where its luminance is 1.
  HWY_INLINE real aimed_density() const { return static_cast<float>(SkyPick::candidates) / lights_.sky_power(); }

  HWY_NOINLINE void follow(const Rays& rays, const Hits& hits, real share, const Sample& sample) {
    const Mask is_scattered = roughness_ > 0.35f;
    const real plainly = select(is_sharp_, points_.importance * share * mix(fresnel(to_eye_.z), 1.f, metallic_), 0.f);
    // What a dull surface mirrors of others counts for little, so only one round follows it.
    const Mask is_dull = metallic_ == 0 && points_.is_seen_by_camera() ? is_scattered : Mask{};
    points_.follow(rays, hits, sample.round == 0 ? rays.is_cast : rays.is_cast & ~is_dull, 0.3f * alpha_,
                   select(is_scattered, -1.f, plainly), vec3(share * select(is_dull, float{Rounds::count}, 1.f)),
                   INFINITY);
  }

  HWY_NOINLINE void aim_at_sky(const Sample& sample, real per_weight) {
    const SkyPick pick(lights_.sky_directions(), sample.u, [&](const vec3& direction, real luminance) HWY_ATTR {
      const vec3 local = direction * axes_, facet = normalize(local + to_eye_);
      const real density = density_of(facet);
      return select(local.z > 0.f,
                    luminance * weight_of(facet, local) * density / (density + aimed_density() * luminance), 0.f);
    });
    const Rays rays{points_.above, pick.direction, is_whole_ & sample.is_taken & (pick.total > 0.f)};
    const real light =
        pick.total * per_weight * sample.share * points_.transmittance(rays, INFINITY, Glass::blocks_light);
    const vec3 hue = gather([&](size_t lane) { return &lights_.sky_hues()[pick.index[lane]]; }).xyz;
    points_.add(select(rays.is_cast, hue * light, vec3(0.f)));
  }

  PathVertices& points_;
  const LightSources& lights_;
  float metallic_;
  mat3 axes_;
  real roughness_, alpha_;
  vec3 to_eye_;  // Along the axes.
  Mask is_sharp_, is_whole_;
};

}  // namespace farframe::HWY_NAMESPACE::glsl
HWY_AFTER_NAMESPACE();

#endif
