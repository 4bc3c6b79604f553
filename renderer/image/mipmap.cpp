#include "renderer/image/mipmap.h"

#include <algorithm>
#include <bit>

#include "renderer/image/srgb.h"

#define HWY_TARGET_INCLUDE "renderer/image/mipmap.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {
namespace {

using Pixels = uint32_t __attribute__((vector_size(sizeof(Mask))));
using Channels = uint8_t __attribute__((vector_size(sizeof(Mask))));

// Alternate channels get sixteen bits each, so two are summed at once.
HWY_INLINE Pixels sum_alternate(Pixels a, Pixels b, Pixels c, Pixels d) {
  return ((a & 0x00ff00ff) + (b & 0x00ff00ff) + (c & 0x00ff00ff) + (d & 0x00ff00ff) + 0x00020002) >> 2 & 0x00ff00ff;
}

HWY_INLINE Channels lower(Channels a, Channels b) {
  return a < b ? a : b;
}
HWY_INLINE Channels higher(Channels a, Channels b) {
  return a > b ? a : b;
}

// A bit for each lane whose mean in sRGB may be more than half a step from its mean in linear light.
HWY_INLINE unsigned far_apart(Channels a, Channels b, Channels c, Channels d) {
  const Channels low = lower(lower(a, b), lower(c, d)), high = higher(higher(a, b), higher(c, d));
  return bits((Mask(high - low > 7 + (low >> 4)) & 0xffffff) != 0);
}

template <size_t first, size_t... lane>
HWY_INLINE Pixels every_other(const Pixel* pixels, std::index_sequence<lane...> /*lanes*/) {
  return __builtin_shufflevector(read<Pixels>(pixels), read<Pixels>(pixels + width), (first + 2 * lane)...);
}

HWY_INLINE void halve_lanes(const Pixel* top, const Pixel* bottom, const SrgbTables* srgb, Pixel* out) {
  constexpr auto lanes = std::make_index_sequence<width>();
  const Pixels a = every_other<0>(top, lanes), b = every_other<1>(top, lanes), c = every_other<0>(bottom, lanes),
               d = every_other<1>(bottom, lanes);
  const Pixels means = sum_alternate(a, b, c, d) | sum_alternate(a >> 8, b >> 8, c >> 8, d >> 8) << 8;
  std::memcpy(out, &means, sizeof means);
  if (!srgb) return;
  for (unsigned left = far_apart(Channels(a), Channels(b), Channels(c), Channels(d)); left != 0; left &= left - 1) {
    const size_t x = std::countr_zero(left);
    const auto mean = [&](uint8_t Pixel::*channel) {
      const auto linear = [&](const Pixel& pixel) { return srgb->to_linear[pixel.*channel]; };
      return srgb->encode(
          (linear(top[2 * x]) + linear(top[2 * x + 1]) + linear(bottom[2 * x]) + linear(bottom[2 * x + 1])) / 4);
    };
    const uint8_t red = mean(&Pixel::r), green = mean(&Pixel::g), blue = mean(&Pixel::b);
    out[x].r = red, out[x].g = green, out[x].b = blue;
  }
}

}  // namespace

// Each of `count` pixels is the mean of two in `top` and two in `bottom`. `srgb` is null for linear values.
void halve_run(const Pixel* top, const Pixel* bottom, size_t count, const SrgbTables* srgb, Pixel* out) {
  size_t x = 0;
  for (; x + width <= count; x += width) halve_lanes(top + 2 * x, bottom + 2 * x, srgb, out + x);
  if (x == count) return;
  Pixel last_top[2 * width]{}, last_bottom[2 * width]{}, last[width];
  std::copy(top + 2 * x, top + 2 * count, last_top);
  std::copy(bottom + 2 * x, bottom + 2 * count, last_bottom);
  halve_lanes(last_top, last_bottom, srgb, last);
  std::copy_n(last, count - x, out + x);
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {
namespace {

HWY_EXPORT(halve_run);

// An odd size skips its middle pixel, so that the picture does not drift to one side.
int middle_of(int size) {
  return size / 4 * 2;
}

void halve_rows(const Pixel* top, const Pixel* bottom, int width, bool is_srgb, Pixel* out) {
  const SrgbTables* srgb = is_srgb ? &srgb_tables() : nullptr;
  const auto halve = HWY_DYNAMIC_DISPATCH(halve_run);
  if (width == 1) return halve(std::array{*top, *top}.data(), std::array{*bottom, *bottom}.data(), 1, srgb, out);
  const int before = middle_of(width), after = before + width % 2;
  halve(top, bottom, before / 2, srgb, out);
  halve(top + after, bottom + after, (width - after) / 2, srgb, out + before / 2);
}

}  // namespace

Mipmaps Mipmaps::without_finest(int count) const {
  Mipmaps rest{std::max(1, width >> count),   std::max(1, height >> count),
               level_count - count,           {},
               texels.subspan(starts[count]), storage};
  for (int level = 0; level < rest.level_count; ++level) rest.starts[level] = starts[count + level] - starts[count];
  return rest;
}

MipmapBuilder::MipmapBuilder(int width, int height, int skipped, bool is_srgb) : is_srgb_(is_srgb) {
  for (int level = 0; std::max(width, height) >> level > 0; ++level)
    levels_.push_back({std::max(1, width >> level), std::max(1, height >> level)});
  mipmaps_ = {levels_.at(skipped).width, levels_[skipped].height};
  int size = 0;
  for (const Level& level : std::span(levels_).subspan(skipped)) {
    mipmaps_.starts.at(mipmaps_.level_count++) = size;
    size += level.width * level.height;
  }
  const auto storage = std::make_shared<Buffer<Pixel>>(size);
  mipmaps_.storage = storage;
  mipmaps_.texels = *storage;
  for (int i = 0; i < std::ssize(levels_); ++i) {
    Level& level = levels_[i];
    if (i < skipped) level.pair.resize(2 * static_cast<size_t>(level.width));
    level.rows = i < skipped ? level.pair.data() : storage->data() + mipmaps_.starts[i - skipped];
  }
}

void MipmapBuilder::add(const Pixel* row) {
  for (Level* level = levels_.data();; ++level) {
    const int y = level->next_y++, height = level->height;
    const bool is_alone = height == 1, is_past_middle = height % 2 == 1 && y >= middle_of(height);
    const bool ends_pair = is_alone || (is_past_middle ? y % 2 == 0 && y > middle_of(height) : y % 2 == 1);
    if (row != level->row(y) && (level->pair.empty() || !ends_pair)) std::copy_n(row, level->width, level->row(y));
    if (!ends_pair || level == &levels_.back()) return;
    Pixel* half = level[1].row(level[1].next_y);
    halve_rows(is_alone ? row : level->row(y - 1), row, level->width, is_srgb_, half);
    row = half;
  }
}

}  // namespace farframe
#endif
