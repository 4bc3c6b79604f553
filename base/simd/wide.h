// Numbers and vectors side by side, one item to a lane, for sources that Highway compiles once for each processor.
// Include wide_targets.h instead. Nothing here fuses a multiply with an add, so every width gives the same bits.
#if defined(FARFRAME_WIDE_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_WIDE_H
#undef FARFRAME_WIDE_H
#else
#define FARFRAME_WIDE_H
#endif

#include <algorithm>
#include <concepts>

#include "base/bytes.h"
#include "base/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

constexpr size_t width = HWY_TARGET == HWY_AVX2 ? 8 : 4;
using Floats = float __attribute__((vector_size(4 * width)));
using Mask = int __attribute__((vector_size(4 * width)));

template <class Wide = Floats>
HWY_INLINE Wide read(const void* address) {
  Wide values;
  std::memcpy(&values, address, sizeof values);
  return values;
}
// Unlike memcpy, these tell the compiler that no pointer or count has changed.
HWY_INLINE void write(float* address, Floats values) {
  using Unaligned [[gnu::aligned(4)]] = Floats;
  *reinterpret_cast<Unaligned*>(address) = values;
}
template <std::integral Whole>
HWY_INLINE void write(Whole* address, Mask values) {
  using Unaligned [[gnu::aligned(4)]] = Mask;
  *reinterpret_cast<Unaligned*>(address) = values;
}
HWY_INLINE Floats all(float value) {
  return value - Floats{};
}

// 0, 1, 2 and so on.
HWY_INLINE Floats counting() {
  constexpr float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return read(numbers);
}

// One for each lane that holds, from the lowest.
HWY_INLINE unsigned bits(Mask holds) {
#if HWY_TARGET == HWY_AVX2
  return _mm256_movemask_ps(__m256(holds));
#else
  return collect(holds);
#endif
}

// Each gives `b` where `a` is NaN.
HWY_INLINE Floats min(Floats a, Floats b) {
  return a < b ? a : b;
}
HWY_INLINE Floats max(Floats a, Floats b) {
  return a > b ? a : b;
}
HWY_INLINE Mask min(Mask a, Mask b) {
  return a < b ? a : b;
}
HWY_INLINE Mask max(Mask a, Mask b) {
  return a > b ? a : b;
}
HWY_INLINE int lowest(Mask values) {
  int least = values[0];
  for (size_t i = 1; i < width; ++i) least = std::min(least, values[i]);
  return least;
}
HWY_INLINE Floats abs(Floats a) {
  return Floats(Mask(a) & INT32_MAX);
}
// 1 or -1.
HWY_INLINE Floats sign(Floats a) {
  return Floats((Mask(a) & INT32_MIN) | Mask(all(1)));
}
HWY_INLINE Floats sqrt(Floats a) {
  Floats roots;
  for (size_t i = 0; i < width; ++i) roots[i] = __builtin_sqrtf(a[i]);
  return roots;
}
// Toward zero. It is meaningless for a number that no int holds.
HWY_INLINE Mask whole(Floats a) {
  return __builtin_convertvector(a, Mask);
}
HWY_INLINE Floats floor(Floats a) {
#if HWY_TARGET == HWY_AVX2
  return _mm256_floor_ps(a);
#else
  const Floats cut = __builtin_convertvector(whole(a), Floats);
  return abs(a) < 0x1p23f ? (cut > a ? cut - 1 : cut) : a;
#endif
}
HWY_INLINE Floats ceil(Floats a) {
#if HWY_TARGET == HWY_AVX2
  return _mm256_ceil_ps(a);
#else
  return -floor(-a);
#endif
}
HWY_INLINE Floats finite_or_zero(Floats a) {
  return a * 0 == 0 ? a : Floats{};
}

struct Vectors {
  Floats x, y, z;
};
struct Vectors4 {
  Vectors xyz;
  Floats w;
};

HWY_INLINE Vectors all(const glm::vec3& vector) {
  return {all(vector.x), all(vector.y), all(vector.z)};
}
HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Vectors operator*(const Vectors& a, Floats factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}
HWY_INLINE Floats dot(const Vectors& a, const Vectors& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Vectors cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE Vectors choose(Mask which, const Vectors& yes, const Vectors& no) {
  return {which ? yes.x : no.x, which ? yes.y : no.y, which ? yes.z : no.z};
}
// `fallback` stands in for a vector that has no direction.
HWY_INLINE Vectors unit(const Vectors& a, const Vectors& fallback) {
  const Floats squared = dot(a, a);
  return choose((squared > 1e-36f) & (squared < 1e36f), a * (1 / sqrt(squared)), fallback);
}

// By columns.
struct Matrices {
  Vectors x, y, z;
};
HWY_INLINE Vectors operator*(const Matrices& m, const Vectors& a) {
  return m.x * a.x + m.y * a.y + m.z * a.z;
}

HWY_INLINE Floats look_up(const float* table, Mask indices) {
#if HWY_TARGET == HWY_AVX2
  return _mm256_i32gather_ps(table, __m256i(indices), sizeof(float));
#else
  return Floats{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
#endif
}

// Reads four floats from each address_of(lane). A Buffer has room after its end for that.
template <class AddressOf>
HWY_INLINE Vectors4 gather(const AddressOf& address_of) {
#if HWY_TARGET == HWY_AVX2
#define FARFRAME_ROW(i)                                                          \
  Floats(_mm256_loadu2_m128(reinterpret_cast<const float*>(address_of((i) + 4)), \
                            reinterpret_cast<const float*>(address_of(i))))
#define FARFRAME_PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l, (i) + 4, (j) + 4, (k) + 4, (l) + 4)
#else
#define FARFRAME_ROW(i) load<Lanes>(address_of(i))
#define FARFRAME_PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#endif
  const Floats a = FARFRAME_ROW(0), b = FARFRAME_ROW(1), c = FARFRAME_ROW(2), d = FARFRAME_ROW(3);
  const Floats ab_xy = FARFRAME_PICK(a, b, 0, width, 1, width + 1), cd_xy = FARFRAME_PICK(c, d, 0, width, 1, width + 1);
  const Floats ab_zw = FARFRAME_PICK(a, b, 2, width + 2, 3, width + 3),
               cd_zw = FARFRAME_PICK(c, d, 2, width + 2, 3, width + 3);
  return {{FARFRAME_PICK(ab_xy, cd_xy, 0, 1, width, width + 1), FARFRAME_PICK(ab_xy, cd_xy, 2, 3, width + 2, width + 3),
           FARFRAME_PICK(ab_zw, cd_zw, 0, 1, width, width + 1)},
          FARFRAME_PICK(ab_zw, cd_zw, 2, 3, width + 2, width + 3)};
#undef FARFRAME_ROW
#undef FARFRAME_PICK
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
