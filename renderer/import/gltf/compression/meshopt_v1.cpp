#include "renderer/import/gltf/compression/meshopt_v1.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/bytes.h"
#include "base/parallel.h"

namespace farframe::gltf {
namespace {

constexpr size_t group_size = 16, longest_block = 256;

// One byte of the difference between each element of a block and the one before it.
using Plane = std::array<uint8_t, longest_block>;

// Past its end it gives zeros, so that only the final position needs checking.
struct Stream {
  std::span<const uint8_t> bytes;
  size_t position = 0;

  uint8_t at(size_t place) const { return place < bytes.size() ? bytes[place] : 0; }
  uint8_t next() { return at(position++); }
  size_t skip(size_t count) { return std::exchange(position, position + count); }
  unsigned two_bit_field(size_t start, size_t number) const { return at(start + number / 4) >> number % 4 * 2 & 3; }
};

void read_group(Stream& stream, unsigned bits, uint8_t* out) {
  if (bits == 0 || bits == 8) {
    std::generate_n(out, group_size, [&] { return bits == 0 ? 0 : stream.next(); });
    return;
  }
  // The highest value means that the real one follows as a whole byte.
  const unsigned escape = (1u << bits) - 1;
  const size_t start = stream.skip(group_size * bits / 8);
  for (unsigned i = 0; i < group_size; ++i) {
    const unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
    const unsigned value = stream.at(start + i * bits / 8) >> shift & escape;
    out[i] = value == escape ? stream.next() : value;
  }
}

void read_plane(Stream& stream, unsigned control, size_t count, Plane& plane) {
  constexpr unsigned all_zero = 2, literal = 3, bit_widths[] = {0, 1, 2, 4, 8};
  if (control == all_zero) return plane.fill(0);
  if (control == literal) {
    std::generate_n(plane.begin(), count, [&] { return stream.next(); });
    return;
  }
  const size_t groups = divide_up(count, group_size), header = stream.skip(divide_up(groups, 4));
  for (size_t group = 0; group < groups; ++group) {
    read_group(stream, bit_widths[control + stream.two_bit_field(header, group)], &plane[group * group_size]);
  }
}

// Adds zigzag-coded differences to the lanes of `previous`, with no carry from one lane to the next.
template <int lane_bits>
uint32_t add_lanes(uint32_t previous, uint32_t differences) {
  constexpr uint32_t mask = (1u << lane_bits) - 1;
  uint32_t sums = 0;
  for (int shift = 0; shift < 32; shift += lane_bits) {
    const uint32_t zigzag = differences >> shift & mask;
    sums |= (((previous >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & mask) << shift;
  }
  return sums;
}

bool is_valid_mode(uint8_t mode) {
  return mode < 2 || mode % 16 == 2;
}

uint32_t apply_difference(uint8_t mode, uint32_t previous, uint32_t difference) {
  if (mode == 0) return add_lanes<8>(previous, difference);
  if (mode == 1) return add_lanes<16>(previous, difference);
  return previous ^ std::rotr(difference, mode / 16);
}

}  // namespace

bool decode_meshopt_v1(std::span<const uint8_t> packed, size_t stride, std::span<uint8_t> out) {
  // The stream ends with the element that comes before the first, then a mode for each channel of four bytes.
  const size_t channels = stride / 4, padded_tail = std::max<size_t>(24, stride + channels);
  if (packed.size() <= padded_tail) return false;
  const std::span<const uint8_t> modes = packed.last(channels);
  if (!std::ranges::all_of(modes, is_valid_mode)) return false;
  const uint8_t* previous = modes.data() - stride;

  Stream stream{packed.first(packed.size() - padded_tail), 1};
  const size_t total = out.size() / stride, block = std::min(8192 / stride / group_size * group_size, longest_block);
  std::array<Plane, 4> planes;
  for (size_t first = 0; first < total && stream.position <= stream.bytes.size(); first += block) {
    const size_t count = std::min(block, total - first), controls = stream.skip(channels);
    for (size_t channel = 0; channel < channels; ++channel) {
      for (size_t k = 0; k < 4; ++k) read_plane(stream, stream.two_bit_field(controls + channel, k), count, planes[k]);
      auto value = load<uint32_t>(previous + channel * 4);
      for (size_t i = 0; i < count; ++i) {
        const uint8_t difference[] = {planes[0][i], planes[1][i], planes[2][i], planes[3][i]};
        value = apply_difference(modes[channel], value, load<uint32_t>(difference));
        std::memcpy(&out[(first + i) * stride + channel * 4], &value, sizeof value);
      }
    }
    previous = &out[(first + count - 1) * stride];
  }
  return stream.position == stream.bytes.size();
}

}  // namespace farframe::gltf
