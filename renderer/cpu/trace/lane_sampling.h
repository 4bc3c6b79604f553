// Turning evenly spread numbers into directions, with one point to a lane. It follows renderer/cpu/shade/lane_glsl.h.
#if defined(FARFRAME_LANE_SAMPLING_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_LANE_SAMPLING_H
#undef FARFRAME_LANE_SAMPLING_H
#else
#define FARFRAME_LANE_SAMPLING_H
#endif

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

using Words = uint32_t __attribute__((vector_size(4 * width)));

HWY_INLINE Words scrambled(Words word) {
  word = (word ^ word >> 16) * 0x85ebca6bu;
  word = (word ^ word >> 13) * 0xc2b2ae35u;
  return word ^ word >> 16;
}
// From 0 up to 1.
HWY_INLINE real fraction_of(Words word) {
  return to_floats(Mask(word >> 8)) * 0x1p-24f;
}
HWY_INLINE real fract(real a) {
  return a - floor(a);
}
HWY_INLINE vec3 select(Mask holds, const vec3& yes, const vec3& no) {
  return {select(holds, yes.x, no.x), select(holds, yes.y, no.y), select(holds, yes.z, no.z)};
}
HWY_INLINE glm::vec3 in_lane(const vec3& a, size_t lane) {
  return {a.x.lanes[lane], a.y.lanes[lane], a.z.lanes[lane]};
}

// Calls use(lane) for each that holds, from the lowest.
template <class Use>
HWY_INLINE void for_each_lane(Mask holds, const Use& use) {
  for (unsigned left = bits(holds); left != 0; left &= left - 1) use(static_cast<size_t>(std::countr_zero(left)));
}

// Point `i` of `count` that cover the unit square evenly, as does every arithmetic run of them.
HWY_INLINE vec2 lattice_point(Mask i, real count) {
  return {(to_floats(i) + 0.5f) / count, fraction_of(Words(i) * 0x9e3779b9u)};
}

// A third number to go with that point, as evenly spread against the other two.
HWY_INLINE real third_coordinate(Mask i, real shift = 0.f) {
  return fract((to_floats(i) + 0.5f) * 0.343f + shift);
}

// A rotation that takes +Z to a unit vector (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
HWY_INLINE mat3 axes_around(const vec3& z) {
  const real side = sign(z.z), a = -1.f / (side + z.z), b = z.x * z.y * a;
  return {{1.f + side * z.x * z.x * a, side * b, -side * z.x}, {b, side + z.y * z.y * a, -z.y}, z};
}

// A point of a circle about the Z axis.
HWY_INLINE vec3 on_circle(real squared_radius, real turns, real z) {
  const real radius = sqrt(max(squared_radius, 0.f));
  return {radius * cos(turns * (2 * pi)), radius * cos((turns - 0.25f) * (2 * pi)), z};
}

HWY_INLINE vec3 sample_cosine(const vec2& u) {
  return on_circle(u.x, u.y, sqrt(1.f - u.x));
}

// A GGX microfacet as often as it is seen from `to_eye` (Dupuy and Benyoub, "Sampling Visible GGX Normals with
// Spherical Caps", 2023).
HWY_INLINE vec3 sample_visible_normal(const vec3& to_eye, real alpha, const vec2& u) {
  const vec3 stretch(alpha, alpha, 1.f), eye = normalize(to_eye * stretch);
  const real z = (1.f - u.x) * (1.f + eye.z) - eye.z;
  return normalize((on_circle(1.f - z * z, u.y, z) + eye) * stretch);
}

// A shading normal may face away from a ray. This brings the way back along it just above the XY plane.
HWY_INLINE vec3 above_horizon(const vec3& back) {
  return normalize(vec3(back.x, back.y, max(back.z, 0.01f)));
}

HWY_INLINE real schlick(real head_on, real glancing, real cosine) {
  const real m = saturate(1.f - cosine), squared = m * m;
  return mix(head_on, glancing, squared * squared * m);
}

// One of a few evenly spaced candidates among the sky's directions, as often as weigh(direction, luminance) says
// (Talbot et al., "Importance Resampling for Global Illumination", 2005).
struct SkyPick {
  static constexpr int candidates = 8;

  template <class Weigh>
  HWY_INLINE SkyPick(std::span<const glm::vec4> directions, const vec2& u, const Weigh& weigh) {
    const int stride = static_cast<int>(directions.size()) / candidates;
    const Mask first = whole(clamp(u.x * static_cast<float>(stride), 0.f, static_cast<float>(stride - 1)).lanes);
    int firsts[width];
    write(firsts, first);
    vec3 each[candidates];
    real totals[candidates];
    for (int i = 0; i < candidates; ++i) {
      const auto [way, luminance] = gather([&](size_t lane) { return &directions[firsts[lane] + i * stride]; });
      each[i] = way;
      totals[i] = total = total + weigh(each[i], luminance);
    }
    direction = each[candidates - 1];
    index = first + (candidates - 1) * stride;
    for (int i = candidates - 2; i >= 0; --i) {
      const Mask is_enough = totals[i] > u.y * total;
      direction = select(is_enough, each[i], direction);
      index = is_enough ? first + i * stride : index;
    }
  }

  vec3 direction;
  Mask index;
  real total = 0.f;  // Of the candidates' weights.
};

// A direction as often as a matte surface, whose normal is the last axis, takes light from it. With no directions for
// the sky, its light is even.
HWY_INLINE vec3 sample_matte_light(std::span<const glm::vec4> sky, const mat3& axes, const vec2& u) {
  const vec3 even = axes * sample_cosine(u);
  if (sky.empty()) return even;
  const SkyPick pick(
      sky, u, [&](const vec3& direction, real /*luminance*/) HWY_ATTR { return max(dot(direction, axes[2]), 0.f); });
  return select(pick.total > 0.f, pick.direction, even);
}

// Snell's law. `normal` faces the incoming ray, and `ratio` is the index that it leaves over the one that it enters.
struct Refraction {
  HWY_INLINE Refraction(const vec3& incoming, const vec3& normal, real ratio) {
    const real approach = dot(incoming, normal), squared = 1.f - ratio * ratio * (1.f - approach * approach);
    is_trapped = squared < 0.f;
    cosine = sqrt(max(squared, 0.f));
    direction = incoming * ratio - normal * (ratio * approach + cosine);
  }

  vec3 direction;
  real cosine;
  Mask is_trapped;  // By total internal reflection.
};

}  // namespace farframe::HWY_NAMESPACE::glsl
HWY_AFTER_NAMESPACE();

#endif
