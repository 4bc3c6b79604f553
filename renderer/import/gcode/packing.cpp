#include "renderer/import/gcode/packing.h"

#include <algorithm>
#include <cstdint>

namespace farframe::gcode {

// Heatshrink is LZSS, read from each byte's highest bit. After a 1 comes a byte. After a 0 come how far back to copy
// from, and how much, each less one. Zeros lie before the start.
bool unpack_heatshrink(std::string_view packed, int window_bits, int length_bits, std::span<char> unpacked) {
  uint64_t bits = 0;
  int bit_count = 0;
  size_t next = 0;
  const auto take = [&](int count) {
    bit_count -= count;
    return bit_count < 0 ? 0 : static_cast<size_t>(bits >> bit_count) & ((size_t{1} << count) - 1);
  };
  for (size_t filled = 0; filled < unpacked.size();) {
    for (; bit_count <= 48 && next < packed.size(); bit_count += 8)
      bits = bits << 8 | static_cast<uint8_t>(packed[next++]);
    if (take(1) == 1) {
      unpacked[filled++] = static_cast<char>(take(8));
    } else {
      const size_t back = take(window_bits) + 1, end = std::min(filled + take(length_bits) + 1, unpacked.size());
      for (; filled < end; ++filled) unpacked[filled] = filled >= back ? unpacked[filled - back] : '\0';
    }
    if (bit_count < 0) return false;
  }
  return true;
}

// A byte holds two of the fifteen commonest characters, the low half first. For a half that is 15, the character
// follows as a whole byte. Two bytes of 255 come before a command, which changes the mode.
std::string unpack_meatpack(std::string_view packed) {
  constexpr uint8_t start_packing = 251, stop_packing = 250, reset = 249, drop_spaces = 247, keep_spaces = 246;
  constexpr size_t space = 11, line_end = 12, whole_byte = 15;
  std::string common = "0123456789. \nGX", text(2 * packed.size(), '\0');
  size_t size = 0;
  bool is_packing = false;
  for (size_t at = 0; at < packed.size();) {
    const auto byte = static_cast<uint8_t>(packed[at++]);
    if (byte == 255 && at + 1 < packed.size() && static_cast<uint8_t>(packed[at]) == 255) {
      const auto command = static_cast<uint8_t>(packed[at + 1]);
      if (command == start_packing || command == stop_packing || command == reset)
        is_packing = command == start_packing;
      if (command == drop_spaces || command == keep_spaces || command == reset)
        common[space] = command == drop_spaces ? 'E' : ' ';
      at += 2;
    } else if (!is_packing) {
      text[size++] = static_cast<char>(byte);
    } else {
      for (const size_t half : {byte & 15, byte >> 4}) {
        if (half != whole_byte) text[size++] = common[half];
        if (half == whole_byte && at < packed.size()) text[size++] = packed[at++];
        if (half == line_end) break;  // A line starts in a byte of its own.
      }
    }
  }
  text.resize(size);
  return text;
}

}  // namespace farframe::gcode
