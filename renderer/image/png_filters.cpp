// Along a row, each pixel waits for the one to its left, which leaves SIMD nothing to do. So each lane takes a row, and
// runs one pixel behind the lane above it (a wavefront). The numbers are the steps at which pixels are worked out:
//
//   lane 0    0 1 2 3 4 5
//   lane 1    1 2 3 4 5 6      At step 4, a lane's left is its own result of step 3. Above it is the result of step 3
//   lane 2    2 3 4 5 6 7      in the lane before, and above left is what was above it at step 3.
#include "renderer/image/png_filters.h"

#include <array>

#define HWY_TARGET_INCLUDE "renderer/image/png_filters.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {
namespace {

using codecs::Unfilterer;
using Octets = uint8_t __attribute__((vector_size(sizeof(Mask))));
using FourPixels = uint8_t __attribute__((vector_size(16)));

constexpr int none = 0, sub = 1, up = 2, average = 3, paeth = 4;

template <int channels, int sample_size, size_t... byte>
HWY_INLINE void spread_as(const uint8_t* in, int count, Pixel* out, std::index_sequence<byte...> /*bytes*/) {
  constexpr auto source = [](int to) {
    const int channel = to % 4 == 3 ? channels - 1 : channels < 3 ? 0 : to % 4;
    return (to / 4 * channels + channel) * sample_size;
  };
  for (int x = 0; x < count; x += 4, in += 4 * channels * sample_size) {
    FourPixels four = __builtin_shufflevector(read<FourPixels>(in), read<FourPixels>(in + 16), source(byte)...);
    if (channels % 2 == 1) four |= FourPixels{(byte % 4 == 3 ? 255 : 0)...};
    std::memcpy(out + x, &four, sizeof four);
  }
}

template <int channels, int sample_size>
void spread(const uint8_t* in, int count, Pixel* out) {
  spread_as<channels, sample_size>(in, count, out, std::make_index_sequence<16>());
}

// Of the three neighbours, Paeth's predictor is the nearest to left + above - corner. Say that `low` and `high` are the
// first two in order. It is `low` if the corner is at least two thirds of the way from `low` to `high`, `high` if it is
// at most a third of the way, and otherwise the corner. Put that way, it needs no more than eight bits.
HWY_INLINE Octets predict_paeth(Octets left, Octets above, Octets corner) {
  const Octets low = left < above ? left : above, high = left > above ? left : above;
  const Octets raised = corner > low ? corner : low, between = raised < high ? raised : high;
  const Octets past_low = between - low, short_of_high = high - between;
  return short_of_high <= past_low >> 1 ? low : past_low <= short_of_high >> 1 ? high : corner;
}

// Turns rows into columns, in each square of four lanes of four vectors.
template <size_t... lane>
HWY_INLINE void transpose(Mask (&v)[4], std::index_sequence<lane...> /*lanes*/) {
#define FARFRAME_ZIP(a, b, run, half) \
  __builtin_shufflevector(            \
      a, b, (lane / 4 * 4 + 2 * (half) + ((run) == 1 ? lane % 4 / 2 : lane % 2) + lane / (run) % 2 * width)...)
  const Mask a = FARFRAME_ZIP(v[0], v[1], 1, 0), b = FARFRAME_ZIP(v[0], v[1], 1, 1), c = FARFRAME_ZIP(v[2], v[3], 1, 0),
             d = FARFRAME_ZIP(v[2], v[3], 1, 1);
  v[0] = FARFRAME_ZIP(a, c, 2, 0);
  v[1] = FARFRAME_ZIP(a, c, 2, 1);
  v[2] = FARFRAME_ZIP(b, d, 2, 0);
  v[3] = FARFRAME_ZIP(b, d, 2, 1);
#undef FARFRAME_ZIP
}

// Moves each lane to the next, and puts the last lane of `before` in the first.
template <size_t... lane>
HWY_INLINE Mask shifted(Mask values, Mask before, std::index_sequence<lane...> /*lanes*/) {
  return __builtin_shufflevector(before, values, (lane + width - 1)...);
}

// One vector's worth of rows.
class Front {
 public:
  // Sub, Up and None are Paeth's predictor with the neighbours that they don't use set to zero.
  HWY_INLINE void set_filters(const uint8_t* filters) {
    Mask filter;
    for (size_t lane = 0; lane < width; ++lane) filter[lane] = filters[lane];
    uses_left_ = Octets((filter == sub) | (filter == paeth));
    uses_above_ = Octets((filter == up) | (filter == paeth));
    is_average_ = Octets(filter == average);
  }

  HWY_INLINE Mask latest() const { return Mask(left_); }

  HWY_INLINE Mask step(Mask residues, Mask before) {
    const auto above = Octets(shifted(latest(), before, std::make_index_sequence<width>()));
    const Octets mean = (left_ & above) + ((left_ ^ above) >> 1);
    left_ = Octets(residues) + (mean & is_average_) +
            predict_paeth(left_ & uses_left_, above & uses_above_, corner_ & uses_left_ & uses_above_);
    corner_ = above;
    return latest();
  }

 private:
  Octets uses_left_{}, uses_above_{}, is_average_{}, left_{}, corner_{};
};

// Four steps for each lane. The lanes' rows are `skew` apart: a row's length less one.
HWY_INLINE void read_steps(const Pixel* first, size_t skew, Mask (&steps)[4]) {
  const auto [xyz, w] = gather([&](size_t lane) { return first + lane * skew; });
  steps[0] = Mask(xyz.x), steps[1] = Mask(xyz.y), steps[2] = Mask(xyz.z), steps[3] = Mask(w);
}

HWY_INLINE void write_steps(Mask (&steps)[4], int alpha, Pixel* first, size_t skew) {
  transpose(steps, std::make_index_sequence<width>());
  HWY_UNROLL(4)
  for (size_t lane = 0; lane < 4; ++lane) {
    const Mask both = steps[lane] | alpha;
    const IntLanes near = __builtin_shufflevector(both, both, 0, 1, 2, 3),
                   far = __builtin_shufflevector(both, both, width - 4, width - 3, width - 2, width - 1);
    std::memcpy(first + lane * skew, &near, sizeof near);
    if (width == 8) std::memcpy(first + (lane + 4) * skew, &far, sizeof far);
  }
}

// Two vectors' worth of rows, since each step must wait for the one before. The margin to the left is zero and stays
// so, but for an alpha that is made up.
void run_wavefront(Pixel* rows, size_t stride, int count, const uint8_t* filters, int alpha) {
  Front upper, lower;
  upper.set_filters(filters);
  lower.set_filters(filters + width);
  const size_t skew = stride - 1;
  for (Pixel *at = rows, *end = rows + count + 2 * width - 1; at < end; at += 4) {
    Mask upper_steps[4], lower_steps[4];
    read_steps(at, skew, upper_steps);
    read_steps(at + width * skew, skew, lower_steps);
    HWY_UNROLL(4)
    for (int i = 0; i < 4; ++i) {
      lower_steps[i] = lower.step(lower_steps[i], upper.latest());
      upper_steps[i] = upper.step(upper_steps[i], Mask{} + load<int>(at - stride + i));
    }
    write_steps(upper_steps, alpha, at, skew);
    write_steps(lower_steps, alpha, at + width * skew, skew);
  }
}

void add_above(Pixel* row, size_t stride, int count, int alpha) {
  for (Pixel* at = row; at < row + count; at += width) {
    const Mask sum = Mask(read<Octets>(at) + read<Octets>(at - stride)) | alpha;
    std::memcpy(at, &sum, sizeof sum);
  }
}

}  // namespace

void spread_row(const uint8_t* in, int count, int channels, int sample_size, Pixel* out) {
  constexpr decltype(&spread<1, 1>) kinds[2][4] = {{spread<1, 1>, spread<2, 1>, spread<3, 1>, spread<4, 1>},
                                                   {spread<1, 2>, spread<2, 2>, spread<3, 2>, spread<4, 2>}};
  kinds[sample_size - 1][channels - 1](in, count, out);
}

void unfilter_batch(Pixel* rows, size_t stride, int count, const uint8_t* filters, bool is_opaque) {
  static_assert(Unfilterer::batch % (2 * width) == 0);
  const int alpha = is_opaque ? ~0xffffff : 0;
  for (size_t first = 0; first < Unfilterer::batch; first += 2 * width) {
    if (std::any_of(filters + first, filters + first + 2 * width,
                    [](int filter) { return filter != none && filter != up; })) {
      run_wavefront(rows + first * stride, stride, count, filters + first, alpha);
      continue;
    }
    for (size_t y = first; y < first + 2 * width; ++y) {
      if (filters[y] == up) add_above(rows + y * stride, stride, count, alpha);
    }
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {
namespace {

HWY_EXPORT(spread_row);
HWY_EXPORT(unfilter_batch);

}  // namespace

codecs::Unfilterer::Unfilterer(int width, int channels, int sample_size)
    : width_(width), channels_(channels), sample_size_(sample_size), pixels_((batch + 1) * stride(), Pixel{}) {}

bool codecs::Unfilterer::take(const uint8_t* rows, int count) {
  constexpr int filter_count = 5;
  std::copy_n(row(batch - 1), width_, &pixels_[start_of(-1)]);
  std::array<uint8_t, batch> filters{};
  for (int y = 0; y < count; ++y, rows += row_size()) {
    filters[y] = rows[0];
    if (filters[y] >= filter_count) return false;
    HWY_DYNAMIC_DISPATCH(spread_row)(rows + 1, width_, channels_, sample_size_, &pixels_[start_of(y)]);
  }
  HWY_DYNAMIC_DISPATCH(unfilter_batch)(&pixels_[start_of(0)], stride(), width_, filters.data(), channels_ % 2 == 1);
  return true;
}

}  // namespace farframe
#endif
