// The part of GLSL that renderer/shading uses, with one point to a lane. It follows base/simd/wide_targets.h.
// The functions are made of exact operations alone, so that every processor gives the same bits.
#if defined(FARFRAME_LANE_GLSL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_LANE_GLSL_H
#undef FARFRAME_LANE_GLSL_H
#else
#define FARFRAME_LANE_GLSL_H
#endif

#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

namespace wide = farframe::HWY_NAMESPACE;

constexpr float pi = std::numbers::pi_v<float>;

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
struct real {
  real() = default;
  HWY_INLINE real(Floats values) : lanes(values) {}
  HWY_INLINE real(float value) : lanes(all(value)) {}
  HWY_INLINE real(double value) : lanes(all(static_cast<float>(value))) {}

  Floats lanes;
};

struct vec2 {
  real x, y;
};

struct vec3 {
  vec3() = default;
  HWY_INLINE vec3(real first, real second, real third) : x(first), y(second), z(third) {}
  HWY_INLINE explicit vec3(real each) : x(each), y(each), z(each) {}
  HWY_INLINE vec3(const glm::vec3& same) : x(same.x), y(same.y), z(same.z) {}
  HWY_INLINE vec3(const Vectors& lanes) : x(lanes.x), y(lanes.y), z(lanes.z) {}

  real x, y, z;
};

struct vec4 {
  HWY_INLINE real operator[](int i) const { return i == 0 ? xyz.x : i == 1 ? xyz.y : i == 2 ? xyz.z : w; }

  vec3 xyz;
  real w;
};

struct mat3 {
  HWY_INLINE mat3(const vec3& x, const vec3& y, const vec3& z) : columns{x, y, z} {}
  HWY_INLINE const vec3& operator[](int i) const { return columns[i]; }

  vec3 columns[3];
};

#define FARFRAME_ARITHMETIC(op)                               \
  HWY_INLINE real operator op(real a, real b) {               \
    return a.lanes op b.lanes;                                \
  }                                                           \
  HWY_INLINE vec2 operator op(const vec2& a, const vec2& b) { \
    return {a.x op b.x, a.y op b.y};                          \
  }                                                           \
  HWY_INLINE vec3 operator op(const vec3& a, const vec3& b) { \
    return {a.x op b.x, a.y op b.y, a.z op b.z};              \
  }                                                           \
  HWY_INLINE vec3 operator op(const vec3& a, real b) {        \
    return {a.x op b, a.y op b, a.z op b};                    \
  }                                                           \
  HWY_INLINE vec3 operator op(real a, const vec3& b) {        \
    return {a op b.x, a op b.y, a op b.z};                    \
  }                                                           \
  HWY_INLINE void operator op##=(real& a, real b) {           \
    a = a op b;                                               \
  }                                                           \
  HWY_INLINE void operator op##=(vec3& a, const vec3& b) {    \
    a = a op b;                                               \
  }                                                           \
  HWY_INLINE void operator op##=(vec3& a, real b) {           \
    a = a op b;                                               \
  }
FARFRAME_ARITHMETIC(+)
FARFRAME_ARITHMETIC(-)
FARFRAME_ARITHMETIC(*)
FARFRAME_ARITHMETIC(/)
#undef FARFRAME_ARITHMETIC

#define FARFRAME_COMPARISON(op)                 \
  HWY_INLINE Mask operator op(real a, real b) { \
    return a.lanes op b.lanes;                  \
  }
FARFRAME_COMPARISON(<)
FARFRAME_COMPARISON(>)
FARFRAME_COMPARISON(>=)
#undef FARFRAME_COMPARISON
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

HWY_INLINE real operator-(real a) {
  return -a.lanes;
}
HWY_INLINE vec3 operator-(const vec3& a) {
  return {-a.x, -a.y, -a.z};
}
HWY_INLINE real select(Mask holds, real yes, real no) {
  return holds ? yes.lanes : no.lanes;
}
HWY_INLINE real select(bool holds, real yes, real no) {
  return holds ? yes : no;
}

// Each gives `b` where `a` is NaN.
HWY_INLINE real min(real a, real b) {
  return wide::min(a.lanes, b.lanes);
}
HWY_INLINE real max(real a, real b) {
  return wide::max(a.lanes, b.lanes);
}
HWY_INLINE real clamp(real a, real low, real high) {
  return min(max(a, low), high);
}
HWY_INLINE real saturate(real a) {
  return clamp(a, 0.f, 1.f);
}
HWY_INLINE real abs(real a) {
  return wide::abs(a.lanes);
}
HWY_INLINE real sign(real a) {
  return wide::sign(a.lanes);
}
HWY_INLINE real floor(real a) {
  return wide::floor(a.lanes);
}
HWY_INLINE real sqrt(real a) {
  return wide::sqrt(a.lanes);
}
HWY_INLINE real inversesqrt(real a) {
  return 1.f / sqrt(a);
}
HWY_INLINE real mix(real a, real b, real share) {
  return a + (b - a) * share;
}
HWY_INLINE real smoothstep(real from, real to, real at) {
  const real share = saturate((at - from) / (to - from));
  return share * share * (3.f - 2.f * share);
}

// From the constant term up.
template <class... Rest>
HWY_INLINE real polynomial(real x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

// The mantissa is brought to within a factor of root 2 of 1, where the series of 2 atanh converges fast.
HWY_INLINE real log2(real a) {
  constexpr int root_half = 0x3f3504f3;
  const Mask exponent = ((Mask(a.lanes) & INT32_MAX) - root_half) >> 23;
  const real mantissa = Floats((Mask(a.lanes) & INT32_MAX) - exponent * (1 << 23));
  const real t = (mantissa - 1.f) / (mantissa + 1.f);
  constexpr double scale = 2 * std::numbers::log2e;
  return to_floats(exponent) + t * polynomial(t * t, scale, scale / 3, scale / 5, scale / 7);
}
// Taylor's series around the nearest whole number. It stops short of numbers too small to multiply quickly.
HWY_INLINE real exp2(real a) {
  const real held = clamp(a, -80.f, 127.f), nearest = floor(held + 0.5f);
  return polynomial((held - nearest) * std::numbers::ln2, 1, 1, 1 / 2., 1 / 6., 1 / 24., 1 / 120.) *
         Floats((whole(nearest.lanes) + 127) << 23);
}
HWY_INLINE real pow(real base, real exponent) {
  return exp2(log2(base) * exponent);
}
// As the sine of an angle within a quarter turn of zero.
HWY_INLINE real cos(real angle) {
  const real turns = angle * (0.5f / pi), x = (0.25f - abs(turns - floor(turns + 0.5f))) * (2 * pi);
  return x * polynomial(x * x, 1, -1 / 6., 1 / 120., -1 / 5040., 1 / 362880.);
}
// Within 0.00001 in the first octant (Abramowitz and Stegun, 4.4.47), and mirrored from there.
HWY_INLINE real atan(real y, real x) {
  const real t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30f);
  const real octant = t * polynomial(t * t, 0.9998660, -0.3302995, 0.1801410, -0.0851330, 0.0208351);
  const real quadrant = select(abs(y) > abs(x), pi / 2 - octant, octant);
  return select(x < 0.f, pi - quadrant, quadrant) * sign(y);
}

HWY_INLINE vec3 min(const vec3& a, real b) {
  return {min(a.x, b), min(a.y, b), min(a.z, b)};
}
HWY_INLINE vec3 max(const vec3& a, real b) {
  return {max(a.x, b), max(a.y, b), max(a.z, b)};
}
HWY_INLINE vec3 saturate(const vec3& a) {
  return {saturate(a.x), saturate(a.y), saturate(a.z)};
}
HWY_INLINE vec3 sign(const vec3& a) {
  return {sign(a.x), sign(a.y), sign(a.z)};
}
HWY_INLINE vec3 sqrt(const vec3& a) {
  return {sqrt(a.x), sqrt(a.y), sqrt(a.z)};
}
HWY_INLINE vec3 pow(const vec3& base, const vec3& exponent) {
  return {pow(base.x, exponent.x), pow(base.y, exponent.y), pow(base.z, exponent.z)};
}
HWY_INLINE vec3 mix(const vec3& a, const vec3& b, real share) {
  return a + (b - a) * share;
}
HWY_INLINE real dot(const vec3& a, const vec3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE vec3 cross(const vec3& a, const vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE real length(const vec3& a) {
  return sqrt(dot(a, a));
}
HWY_INLINE vec3 normalize(const vec3& a) {
  return a * inversesqrt(dot(a, a));
}
HWY_INLINE vec3 reflect(const vec3& incoming, const vec3& normal) {
  return incoming - normal * (2.f * dot(incoming, normal));
}
HWY_INLINE vec3 operator*(const mat3& m, const vec3& a) {
  return m[0] * a.x + m[1] * a.y + m[2] * a.z;
}
HWY_INLINE vec3 operator*(const vec3& a, const mat3& m) {
  return {dot(a, m[0]), dot(a, m[1]), dot(a, m[2])};
}

}  // namespace farframe::HWY_NAMESPACE::glsl
HWY_AFTER_NAMESPACE();

#endif
