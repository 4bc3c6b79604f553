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

constexpr size_t width = HWY_TARGET == HWY_AVX3 ? 16 : HWY_TARGET == HWY_AVX2 ? 8 : 4;
constexpr unsigned every_lane = (1u << width) - 1;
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
  constexpr float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return read(numbers);
}

// One for each lane that holds, from the lowest.
HWY_INLINE unsigned bits(Mask holds) {
#if HWY_TARGET == HWY_AVX3
  return _mm512_movepi32_mask(__m512i(holds));
#elif HWY_TARGET == HWY_AVX2
  return _mm256_movemask_ps(__m256(holds));
#else
  return collect(holds);
#endif
}

// Each gives `b` where `a` is NaN. Beside a constant, GCC would make two instructions of the plain form.
HWY_INLINE Floats min(Floats a, Floats b) {
#if HWY_TARGET == HWY_AVX3
  return _mm512_maskz_min_ps(every_lane, a, b);
#elif HWY_TARGET == HWY_AVX2
  return _mm256_min_ps(a, b);
#else
  return a < b ? a : b;
#endif
}
HWY_INLINE Floats max(Floats a, Floats b) {
#if HWY_TARGET == HWY_AVX3
  return _mm512_maskz_max_ps(every_lane, a, b);
#elif HWY_TARGET == HWY_AVX2
  return _mm256_max_ps(a, b);
#else
  return a > b ? a : b;
#endif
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
#if HWY_TARGET == HWY_AVX3
  return _mm512_maskz_sqrt_ps(every_lane, a);
#elif HWY_TARGET == HWY_AVX2
  return _mm256_sqrt_ps(a);
#else
  Floats roots;
  for (size_t i = 0; i < width; ++i) roots[i] = __builtin_sqrtf(a[i]);
  return roots;
#endif
}
// Toward zero. It is meaningless for a number that no int holds.
HWY_INLINE Mask whole(Floats a) {
  return __builtin_convertvector(a, Mask);
}
HWY_INLINE Floats to_floats(Mask a) {
  return __builtin_convertvector(a, Floats);
}
HWY_INLINE Floats floor(Floats a) {
#if HWY_TARGET == HWY_AVX3
  return _mm512_mask_floor_ps(a, every_lane, a);
#elif HWY_TARGET == HWY_AVX2
  return _mm256_floor_ps(a);
#else
  const Floats cut = to_floats(whole(a));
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

// The table's entries are four bytes each.
template <class Wide = Floats>
HWY_INLINE Wide look_up(const void* table, Mask indices) {
#if HWY_TARGET == HWY_AVX3
  return Wide(_mm512_mask_i32gather_epi32(__m512i{}, every_lane, __m512i(indices), table, 4));
#elif HWY_TARGET == HWY_AVX2
  return Wide(_mm256_i32gather_epi32(static_cast<const int*>(table), __m256i(indices), 4));
#else
  const auto entry = [&](int lane) { return load<int>(static_cast<const int*>(table) + indices[lane]); };
  return Wide(Mask{entry(0), entry(1), entry(2), entry(3)});
#endif
}

struct MaskPair {
  Mask first, second;
};

// Each lane's entry and the one after it. Plain loads of both are quicker than two gather instructions.
template <size_t... lane>
HWY_INLINE MaskPair look_up_pairs(const void* table, const uint32_t* indices, std::index_sequence<lane...> /*lanes*/) {
  using Pairs = uint64_t __attribute__((vector_size(4 * width)));
  const auto* entries = static_cast<const uint32_t*>(table);
  const auto low = Mask(Pairs{load<uint64_t>(entries + indices[lane])...}),
             high = Mask(Pairs{load<uint64_t>(entries + indices[width / 2 + lane])...});
  return {__builtin_shufflevector(low, high, (2 * lane)..., (width + 2 * lane)...),
          __builtin_shufflevector(low, high, (2 * lane + 1)..., (width + 2 * lane + 1)...)};
}
HWY_INLINE MaskPair look_up_pairs(const void* table, const uint32_t* indices) {
  return look_up_pairs(table, indices, std::make_index_sequence<width / 2>());
}

// Transposes each square of four by four floats that four vectors make.
HWY_INLINE Vectors4 transposed(Floats a, Floats b, Floats c, Floats d) {
#define FARFRAME_FOUR(at, i, j, k, l) (i) + (at), (j) + (at), (k) + (at), (l) + (at)
#if HWY_TARGET == HWY_AVX3
#define FARFRAME_PICK(a, b, ...)                                                                           \
  __builtin_shufflevector(a, b, __VA_ARGS__, FARFRAME_FOUR(4, __VA_ARGS__), FARFRAME_FOUR(8, __VA_ARGS__), \
                          FARFRAME_FOUR(12, __VA_ARGS__))
#elif HWY_TARGET == HWY_AVX2
#define FARFRAME_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__, FARFRAME_FOUR(4, __VA_ARGS__))
#else
#define FARFRAME_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#endif
  const Floats ab_xy = FARFRAME_PICK(a, b, 0, width, 1, width + 1), cd_xy = FARFRAME_PICK(c, d, 0, width, 1, width + 1);
  const Floats ab_zw = FARFRAME_PICK(a, b, 2, width + 2, 3, width + 3),
               cd_zw = FARFRAME_PICK(c, d, 2, width + 2, 3, width + 3);
  return {{FARFRAME_PICK(ab_xy, cd_xy, 0, 1, width, width + 1), FARFRAME_PICK(ab_xy, cd_xy, 2, 3, width + 2, width + 3),
           FARFRAME_PICK(ab_zw, cd_zw, 0, 1, width, width + 1)},
          FARFRAME_PICK(ab_zw, cd_zw, 2, 3, width + 2, width + 3)};
#undef FARFRAME_FOUR
#undef FARFRAME_PICK
}

// Reads four floats from each address_of(lane). A Buffer has room after its end for that.
template <class AddressOf>
HWY_INLINE Vectors4 gather(const AddressOf& address_of) {
#define FARFRAME_PAIR(i) \
  _mm256_loadu2_m128(reinterpret_cast<const float*>(address_of((i) + 4)), reinterpret_cast<const float*>(address_of(i)))
#if HWY_TARGET == HWY_AVX3
#define FARFRAME_ROW(i) Floats(_mm512_insertf32x8(_mm512_castps256_ps512(FARFRAME_PAIR(i)), FARFRAME_PAIR((i) + 8), 1))
#elif HWY_TARGET == HWY_AVX2
#define FARFRAME_ROW(i) Floats(FARFRAME_PAIR(i))
#else
#define FARFRAME_ROW(i) load<Lanes>(address_of(i))
#endif
  return transposed(FARFRAME_ROW(0), FARFRAME_ROW(1), FARFRAME_ROW(2), FARFRAME_ROW(3));
#undef FARFRAME_PAIR
#undef FARFRAME_ROW
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
